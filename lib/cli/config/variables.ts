// Variables and `~` in a config's values, as the common MCP clients write them.
import { homedir } from 'node:os'
import { basename, dirname, resolve, sep } from 'node:path'
import { report } from '../io/report.js'
import type { JsonNode } from './json-node.js'

/** `${NAME}`, `${env:NAME}`, `${NAME:-default}` and `{env:NAME}`; then the bare `$env:NAME`, `$NAME` and `%NAME%`. */
const VARIABLE =
  /(?:\$|(?=\{(?:env|file):))\{((?:\w+:(?!-))?[\w./~-]+?)(?::-([^}]*))?\}|\$(?:env:)?([A-Za-z_]\w*)|%([A-Za-z_]\w*)%/g

export interface Expansion {
  /** For an argument, which may be a script or be meant for the server to expand: the names that its `env` sets. */
  ownNames?: ReadonlySet<string>
  /** It follows a shell's `-c`, so bare variables are the shell's. */
  isScript?: boolean
}

export class Variables {
  /** `folder` holds the config file. */
  constructor(readonly folder: string) {}

  text(node: JsonNode, { ownNames, isScript }: Expansion = {}): string {
    return node
      .text()
      .replace(VARIABLE, (whole, braced?: string, fallback?: string, dollar?: string, percent?: string) => {
        if (braced === undefined) {
          // A password or a URL may look like this by chance, so it stays unless the variable is set.
          const name = (dollar ?? percent)!
          if (isScript || ownNames?.has(name)) return whole
          const looksMeant = /^[A-Z][A-Z\d_]{2,}$/.test(name) && node.text().split(/[ =]/).includes(whole)
          if (process.env[name] === undefined && looksMeant)
            report(node.describe(`uses ${whole}, which is not set; it is passed on as written`))
          return process.env[name] ?? whole
        }
        const value = fallback === undefined ? this.valueOf(braced) : this.valueOf(braced) || fallback
        if (value !== undefined) return value
        const why = /^(?!env:)\w+:/.test(braced)
          ? 'only an editor can fill in. Use ${env:NAME}'
          : 'is not set'
        const problem = `uses ${whole}, which ${why}`
        if (!ownNames || braced.includes(':')) throw node.error(problem)
        if (!ownNames.has(braced)) report(node.describe(`${problem}; it is passed on as written`))
        return whole
      })
  }

  /** Also with the home folder for a leading `~`. */
  word(node: JsonNode, expansion?: Expansion): string {
    const text = this.text(node, expansion)
    return /^~($|[/\\])/.test(node.text()) ? homedir() + text.slice(1) : text
  }

  /** Relative to the config file. */
  path(node: JsonNode): string {
    return resolve(this.folder, this.word(node))
  }

  url(node: JsonNode): URL {
    const url = this.text(node).trim()
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw node.mustBe('an http:// or https:// URL')
    return new URL(url)
  }

  headers(node: JsonNode | undefined): Record<string, string> {
    const entries = [...(node?.members() ?? [])].map(([name, member]): [string, string] => {
      const value = this.text(member).trim()
      try {
        new Headers([[name, value]])
      } catch {
        throw member.error('is no valid header') // The error's own text would show the secret.
      }
      return [name, value]
    })
    return Object.fromEntries(entries)
  }

  private valueOf(name: string): string | undefined {
    const workspace = /^\.(vscode|cursor)$/.test(basename(this.folder)) ? dirname(this.folder) : this.folder
    if (name === 'userHome') return homedir()
    if (name === 'workspaceFolder' || name === 'workspaceRoot') return workspace
    if (name === 'workspaceFolderBasename') return basename(workspace)
    return name === 'pathSeparator' || name === '/' ? sep : process.env[name.replace(/^env:/, '')]
  }
}

// One entry of `mcpServers`, in the spellings of the common MCP clients.
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { distance } from 'fastest-levenshtein'
import type { JsonNode } from './json-node.js'
import { reasonOf, report } from './report.js'

export interface StdioEndpoint {
  type: 'stdio'
  command: string
  args: string[]
  env: Record<string, string>
  cwd?: string
}

export interface HttpEndpoint {
  type: 'http' | 'sse'
  url: URL
  headers: Record<string, string>
}

export interface ServerConfig {
  name: string
  /** An error when the entry cannot be used in this environment, which stops no other server. */
  endpoint: StdioEndpoint | HttpEndpoint | Error
  /** `writes` stands for the tools that lack `readOnlyHint`. */
  requireApproval: boolean | 'writes' | string[]
  disabledTools: string[]
}

type Members = Map<string, JsonNode>

const GUARD_KEYS = ['requireApproval', 'needsApproval', 'disabledTools']
const TYPES: Record<string, 'stdio' | 'http' | 'sse'> = {
  stdio: 'stdio',
  local: 'stdio',
  http: 'http',
  streamablehttp: 'http',
  remote: 'http',
  sse: 'sse',
}

class MissingSetting extends Error {}

class EndpointReader {
  constructor(
    private readonly entry: JsonNode,
    private readonly members: Members,
    private readonly folder: string,
  ) {}

  read(): StdioEndpoint | HttpEndpoint {
    const { entry, members } = this
    const command = members.get('command')
    const url = members.get('url') ?? members.get('serverUrl') ?? members.get('httpUrl')
    const typeNode = members.get('type') ?? members.get('transport')
    const type = typeNode && TYPES[typeNode.string().toLowerCase().replace(/[-_]/g, '')]
    if (typeNode && typeof type !== 'string') throw typeNode.mustBe('"stdio", "http" or "sse"')
    if (command && url && !type) throw entry.error('has both "command" and "url". Keep one, or give a "type"')
    if (command && (type ?? 'stdio') === 'stdio') return this.stdio(command)
    if (url && type !== 'stdio') return this.http(url, type ?? 'http')
    throw entry.error(
      `needs ${!type ? 'a "command" or a "url"' : type === 'stdio' ? 'a "command"' : 'a "url"'}`,
    )
  }

  private stdio(command: JsonNode): StdioEndpoint {
    command.string()
    const cwd = this.members.get('cwd')
    return {
      type: 'stdio',
      command: this.expand(command),
      // An argument may be a script, or be meant for the server to expand.
      args: (this.members.get('args')?.elements() ?? []).map((arg) => this.expand(arg, { keepUnset: true })),
      env: { ...this.envFile(), ...this.table('env') },
      cwd: cwd && resolve(this.folder, this.expand(cwd)),
    }
  }

  private http(node: JsonNode, type: 'http' | 'sse'): HttpEndpoint {
    const url = this.expand(node).trim()
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw node.mustBe('an http:// or https:// URL')
    return { type, url: new URL(url), headers: this.table('headers') }
  }

  private envFile(): Record<string, string> {
    const node = this.members.get('envFile')
    if (!node) return {}
    const path = resolve(this.folder, this.expand(node))
    try {
      return parseEnv(readFileSync(path, 'utf8').replace(/^\ufeff/, '')) as Record<string, string>
    } catch (error) {
      throw new MissingSetting(node.describe(`cannot be read: ${reasonOf(error)}`))
    }
  }

  private table(key: string): Record<string, string> {
    const entries = [...(this.members.get(key)?.members() ?? [])]
    return Object.fromEntries(entries.map(([name, node]) => [name, this.expand(node)]))
  }

  private variable(name: string): string | undefined {
    if (name === 'userHome') return homedir()
    if (name !== 'workspaceFolder') return process.env[name.replace(/^env:/, '')]
    return /^\.(vscode|cursor)$/.test(basename(this.folder)) ? dirname(this.folder) : this.folder
  }

  private expand(node: JsonNode, { keepUnset = false } = {}): string {
    return node
      .text()
      .replace(/\$\{((?:env:|input:)?[\w-]+)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) => {
        const value = fallback === undefined ? this.variable(name) : this.variable(name) || fallback
        if (value !== undefined) return value
        const why = name.startsWith('input:') ? 'only an editor can ask for. Use ${env:NAME}' : 'is not set'
        const problem = node.describe(`uses ${whole}, which ${why}`)
        if (!keepUnset || name.includes(':')) throw new MissingSetting(problem)
        if (!this.members.get('env')?.members().has(name)) report(`${problem}; it is passed on as written`)
        return whole
      })
  }
}

function namesIn(node: JsonNode | undefined): string[] {
  return (node?.elements() ?? []).map((element) => element.string())
}

function approvalRuleOf(node: JsonNode | undefined): ServerConfig['requireApproval'] {
  const rule = node?.value ?? false
  if (typeof rule === 'boolean' || rule === 'writes') return rule
  if (!Array.isArray(rule)) throw node!.mustBe('true, false, "writes" or a list of tool names')
  return namesIn(node)
}

/** Other clients add keys of their own, so unknown ones pass. But a misspelt guard must not. */
function checkSpelling(members: Members): void {
  for (const [key, node] of members) {
    if (GUARD_KEYS.includes(key)) continue
    const meant = [...GUARD_KEYS, 'command', 'args', 'headers', 'disabled'].find(
      (known) =>
        known !== key && distance(key.toLowerCase(), known.toLowerCase()) <= Math.ceil(known.length / 5),
    )
    if (meant) throw node.error(`is not a known key. Did you mean "${meant}"?`)
  }
}

/** Undefined for a server that is switched off. `folder` holds the config file. */
export function readServerConfig(name: string, entry: JsonNode, folder: string): ServerConfig | undefined {
  const members = entry.members()
  if (members.get('disabled')?.boolean() || members.get('enabled')?.boolean() === false) return undefined
  checkSpelling(members)
  const guards = {
    requireApproval: approvalRuleOf(members.get('requireApproval') ?? members.get('needsApproval')),
    disabledTools: namesIn(members.get('disabledTools')),
  }
  try {
    return { name, ...guards, endpoint: new EndpointReader(entry, members, folder).read() }
  } catch (error) {
    if (error instanceof MissingSetting) return { name, ...guards, endpoint: error }
    throw error
  }
}

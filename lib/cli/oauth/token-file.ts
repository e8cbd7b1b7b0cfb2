// What `login` keeps: one file for each server's URL, which only its owner can read.
import { createHash, randomUUID } from 'node:crypto'
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import { isObject } from '../../base/objects.js'
import { reasonOf, UsageError } from '../io/report.js'

/** A stored format: a change that an older release would misread needs a new number. */
const VERSION = 1

/** `client`, `tokens` and the metadata in `discovery` have the fields of their RFCs (7591, 6749, 8414 and 9728). */
export interface Login {
  redirectUrl: string
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
  discovery?: OAuthDiscoveryState
  /** What the server has refused calls for lack of. Each later login asks for it too. */
  neededScope?: string
}

export class TokenFile {
  readonly path: string

  constructor(private readonly url: URL) {
    const { XDG_CONFIG_HOME, APPDATA } = process.env
    const home = XDG_CONFIG_HOME || (process.platform === 'win32' && APPDATA) || join(homedir(), '.config')
    const name = createHash('sha256').update(url.href).digest('hex').slice(0, 32)
    this.path = join(home, 'codemode-isolate', 'oauth', `${name}.json`)
  }

  /** Undefined when there is none. */
  read(): Login | undefined {
    let stored: unknown
    try {
      stored = JSON.parse(readFileSync(this.path, 'utf8'))
    } catch (error) {
      if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined
      // A syntax error would quote the tokens.
      if (!(error instanceof SyntaxError))
        throw new UsageError(`Cannot read ${this.path}: ${reasonOf(error)}`)
    }
    const { version, redirectUrl, client, tokens, discovery, neededScope } = isObject(stored)
      ? stored
      : ({} as Record<string, unknown>)
    if (typeof version === 'number' && version > VERSION) {
      throw new UsageError(
        `${this.path} has format version ${version}, and this release reads only ${VERSION}. Upgrade codemode-isolate, or log out.`,
      )
    }
    if (version !== VERSION || typeof redirectUrl !== 'string')
      throw new UsageError(`${this.path} is damaged. Log out, and log in again.`)
    return { redirectUrl, client, tokens, discovery, neededScope } as Login
  }

  /** By renaming, so that another process never reads half of it. */
  write(login: Login): void {
    const draft = `${this.path}.${randomUUID()}`
    // The query may hold a key, and the file's name already stands for the whole URL.
    const server = this.url.origin + this.url.pathname
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
      writeFileSync(draft, `${JSON.stringify({ version: VERSION, server, ...login }, null, 2)}\n`, {
        mode: 0o600,
        flag: 'wx',
      })
      renameSync(draft, this.path)
    } catch (error) {
      throw new UsageError(`Cannot write ${this.path}: ${reasonOf(error)}`)
    }
  }

  remove(): void {
    rmSync(this.path, { force: true })
  }
}

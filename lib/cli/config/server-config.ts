// One entry of `mcpServers`, in the spellings of the common MCP clients.
import { readFileSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { reasonOf, report } from '../io/report.js'
import { textOfFile } from '../io/text-file.js'
import { ConfigEntry } from './entry.js'
import { type Guards, readGuards } from './guards.js'
import type { JsonNode } from './json-node.js'
import { type OAuthSettings, readOAuth } from './oauth-config.js'
import type { Variables } from './variables.js'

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
  /** Absent when the entry has its own `Authorization`, or switches OAuth off. */
  oauth?: OAuthSettings
}

export interface ServerConfig extends Guards {
  name: string
  endpoint: StdioEndpoint | HttpEndpoint
  /** Its writes need not take turns. */
  parallel: boolean
  /** For one call, in milliseconds. */
  timeout?: number
  startupTimeout?: number
}

const TYPES: Record<string, 'stdio' | 'http' | 'sse'> = {
  stdio: 'stdio',
  local: 'stdio',
  http: 'http',
  streamablehttp: 'http',
  remote: 'http',
  sse: 'sse',
}

function readEnvFile(node: JsonNode | undefined, variables: Variables): Record<string, string> {
  if (!node) return {}
  const path = variables.path(node)
  try {
    return parseEnv(textOfFile(readFileSync(path), path)) as Record<string, string>
  } catch (error) {
    throw node.error(`cannot be read: ${reasonOf(error)}`)
  }
}

function readStdio(entry: ConfigEntry, node: JsonNode, variables: Variables): StdioEndpoint {
  // OpenCode writes the command and its arguments as one list, and Zed as an object.
  const own = node.isObject ? new ConfigEntry(node) : entry
  const [command = node, ...first] = node.isArray ? node.elements() : [own.get('path') ?? node]
  command.string()
  const args = [...first, ...(own.get('args')?.elements() ?? [])]
  const env = new Map(own.all('env', 'environment').flatMap((table) => [...table.members()]))
  const ownNames = new Set(env.keys())
  const cwd = entry.get('cwd', 'workingDirectory')
  return {
    type: 'stdio',
    command: variables.word(command),
    args: args.map((arg, at) =>
      variables.word(arg, {
        ownNames,
        isScript: /^(-[a-z]*c|-e|-command)$/i.test(args[at - 1]?.text() ?? ''),
      }),
    ),
    env: {
      ...readEnvFile(entry.get('envFile'), variables),
      ...Object.fromEntries([...env].map(([name, value]) => [name, variables.word(value)])),
    },
    cwd: cwd && variables.path(cwd),
  }
}

function readHttp(
  entry: ConfigEntry,
  node: JsonNode,
  type: 'http' | 'sse',
  variables: Variables,
): HttpEndpoint {
  const headers = variables.headers(entry.get('headers', 'httpHeaders'))
  const oauth = readOAuth(entry.get('oauth', 'auth'), variables)
  return {
    type,
    url: variables.url(node),
    headers,
    oauth: new Headers(headers).has('authorization') ? undefined : oauth,
  }
}

function readEndpoint(entry: ConfigEntry, variables: Variables): StdioEndpoint | HttpEndpoint {
  const command = entry.get('command', 'cmd')
  const url = entry.get('url', 'serverUrl', 'httpUrl', 'baseUrl', 'uri')
  const typeNode = entry.get('type', 'transport', 'transportType')
  const type = typeNode && TYPES[typeNode.string().toLowerCase().replace(/[-_]/g, '')]
  if (typeNode && typeof type !== 'string') throw typeNode.mustBe('"stdio", "http" or "sse"')
  if (command && url && !type)
    throw entry.node.error('has both "command" and "url". Keep one, or give a "type"')
  if (command && (type ?? 'stdio') === 'stdio') return readStdio(entry, command, variables)
  if (url && type !== 'stdio') return readHttp(entry, url, type ?? 'http', variables)
  throw entry.node.error(
    `needs ${!type ? 'a "command" or a "url"' : type === 'stdio' ? 'a "command"' : 'a "url"'}`,
  )
}

/** A plain `timeout` is in milliseconds for Gemini CLI and OpenCode, and in seconds, up to an hour, for Cline and Roo. */
function readTimeout(entry: ConfigEntry): number | undefined {
  const plain = entry.get('timeout')
  const exact =
    entry.get('timeoutMs', 'requestTimeoutMs')?.milliseconds() ??
    entry.get('toolTimeoutSec')?.milliseconds(1000)
  if (exact || !plain) return exact
  const value = Number(plain.value)
  if (value >= (entry.has('autoApprove', 'alwaysAllow', 'transportType') ? 3601 : 1000))
    return plain.milliseconds()
  const ms = plain.milliseconds(1000)
  report(plain.describe(`is read as ${value} seconds. "timeoutMs" says it in milliseconds`))
  return ms
}

/** Throws a `UsageError` for an entry that cannot be used. */
export function readServerConfig(name: string, entry: ConfigEntry, variables: Variables): ServerConfig {
  return {
    name,
    ...readGuards(entry),
    endpoint: readEndpoint(entry, variables),
    parallel: entry.get('parallel', 'supportsParallelToolCalls')?.boolean() ?? false,
    timeout: readTimeout(entry),
    startupTimeout:
      entry.get('startupTimeout', 'startupTimeoutMs')?.milliseconds() ??
      entry.get('startupTimeoutSec')?.milliseconds(1000),
  }
}

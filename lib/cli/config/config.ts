// The command's config file: the usual `mcpServers`, `apis`, and an optional `codeMode` section.
import { dirname, resolve } from 'node:path'
import { report, UsageError } from '../io/report.js'
import { readTextFile } from '../io/text-file.js'
import { type ApiConfig, readApiConfig } from './api-config.js'
import { ConfigEntry } from './entry.js'
import { EXCLUDING, nameList } from './guards.js'
import { JsonNode, type Members } from './json-node.js'
import { readServerConfig, type ServerConfig } from './server-config.js'
import { DEFAULT_SETTINGS, readSettings, type CommandSettings } from './settings.js'
import { Variables } from './variables.js'

export interface Config {
  /** Absolute. Absent when there is no file. */
  path?: string
  servers: ServerConfig[]
  apis: ApiConfig[]
  /** By name, why an entry cannot be used, which stops no other. */
  skipped: Map<string, string>
  settings: CommandSettings
}

export const EMPTY_CONFIG: Config = { servers: [], apis: [], skipped: new Map(), settings: DEFAULT_SETTINGS }

const SERVER_LISTS = ['mcpServers', 'servers', 'mcp_servers', 'context_servers', 'amp.mcpServers']
const ALLOWING_SERVERS = ['allowed', 'allowMCPServers']
const EXCLUDING_SERVERS = ['excluded', 'excludeMCPServers', 'disabledMcpServers', 'disabledMcpjsonServers']
/** A settings file has many keys that have nothing to do with us. These may. */
const RESTRICTING =
  /allow|deny|denied|block|exclud|includ|abled.*(mcp|server)|restrict|filter|sandbox|read.?only|permission|approv|tools|timeout/i

function isServerEntry(node: JsonNode): boolean {
  const keys = node.isObject ? Object.keys(node.value as object) : []
  return keys.some((key) => /^(command|(server|http|base)?url)$/i.test(key))
}

/** The members that are left are no servers. VS Code's settings nest the list under `mcp`, and OpenCode's is `mcp`. */
function takeServerEntries(members: Members): [string, JsonNode][] | undefined {
  const mcp = members.get('mcp')
  const nested = mcp?.isObject && !isServerEntry(mcp) ? mcp.members() : undefined
  const lists = [...SERVER_LISTS.map((key) => members.get(key)), nested?.get('servers')].filter(
    (list) => !!list,
  )
  // Without a list, the servers may be at the top level.
  const holder = nested ?? (lists.length === 0 ? members : new Map<string, JsonNode>())
  const loose = [...holder].filter(([, node]) => isServerEntry(node))
  for (const [name] of loose) holder.delete(name)
  for (const [key, node] of nested ?? []) members.set(key, node)
  for (const key of SERVER_LISTS) members.delete(key)
  if (lists.length === 0 && loose.length === 0) return undefined
  return [...lists.flatMap((list) => [...list.members()]), ...loose]
}

function checkTopLevel(members: Members): void {
  const read = [...ALLOWING_SERVERS, ...EXCLUDING_SERVERS, ...EXCLUDING]
  for (const [key, node] of members) {
    if (key !== 'codeMode' && /^code.?mode$/i.test(key))
      throw node.error('is not a known key. Did you mean "codeMode"?')
    if (/^(require|needs)Approval$/i.test(key)) throw node.error("belongs in a server's entry")
    if (RESTRICTING.test(key) && !read.includes(key)) report(node.describe('has no effect here'))
  }
}

export async function readConfig(path: string): Promise<Config> {
  const root = JsonNode.parse(path, await readTextFile(path))
  const members = root.members()
  const variables = new Variables(dirname(resolve(path)))
  const apiEntries = members.get('apis')?.members()
  const keys = [...members.keys()].slice(0, 8).map((key) => `"${key}"`)
  const serverEntries = takeServerEntries(members)
  checkTopLevel(members)
  if (!serverEntries && !apiEntries && !(members.size === 1 && members.has('codeMode'))) {
    throw root.error(
      `needs an "mcpServers" object, and has ${keys.length > 0 ? `only ${keys.join(', ')}` : 'no keys'}`,
    )
  }

  const listed = (names: string[]): string[][] =>
    names.flatMap((key) => (members.has(key) ? [members.get(key)!.strings()] : []))
  const isExcluded = (name: string): boolean => listed(EXCLUDING_SERVERS).flat().includes(name)
  const isWanted = (name: string): boolean =>
    listed(ALLOWING_SERVERS).every((list) => list.includes(name)) && !isExcluded(name)
  const names = new Set<string>()
  const skipped = new Map<string, string>()

  function readEach<Read>(
    entries: Iterable<[string, JsonNode]>,
    read: (name: string, entry: ConfigEntry, variables: Variables) => Read,
  ): Read[] {
    return [...entries].flatMap(([name, node]) => {
      if (names.has(name)) throw node.error('names a server that is already listed')
      names.add(name)
      try {
        const entry = new ConfigEntry(node)
        if (entry.isSwitchedOff) return []
        const config = read(name, entry, variables)
        entry.finish()
        return [config]
      } catch (error) {
        if (!(error instanceof UsageError)) throw error
        skipped.set(name, error.message)
        return []
      }
    })
  }

  const servers = readEach(
    (serverEntries ?? []).filter(([name]) => isWanted(name)),
    readServerConfig,
  )
  const everywhere = EXCLUDING.flatMap((key) =>
    members.has(key) ? [{ ...nameList(key, members.get(key)!), isShared: true }] : [],
  )
  for (const server of servers) server.excluded.push(...everywhere)
  const apis = readEach(
    [...(apiEntries ?? [])].filter(([name]) => !isExcluded(name)),
    readApiConfig,
  )
  for (const { key } of apis.length > 0 ? everywhere : [])
    report(members.get(key)!.describe('has no effect on "apis". Put a filter in each entry'))
  return {
    path: resolve(path),
    servers,
    apis,
    skipped,
    settings: readSettings(members.get('codeMode'), variables),
  }
}

// The command's config file: the usual `mcpServers`, and an optional `codeMode` section.
import { dirname, resolve } from 'node:path'
import { readConfig as checkCodeModeConfig } from '../api/config.js'
import type { CodeModeLimits } from '../base/limits.js'
import { JsonNode } from './json-node.js'
import { reasonOf } from './report.js'
import { readServerConfig, type ServerConfig } from './server-config.js'
import { readTextFile } from './text-file.js'

export interface Settings {
  timeout?: number
  /** Chosen by the catalog's size when absent. */
  discovery?: 'inline' | 'search'
  limits?: CodeModeLimits
  /** How long the other servers wait for one that is slow to start. */
  startupTimeout: number
}

export interface Config {
  servers: ServerConfig[]
  settings: Settings
}

export const MAX_MILLISECONDS = 2 ** 31 - 1
export const EMPTY_CONFIG: Config = { servers: [], settings: { startupTimeout: 15_000 } }

function knownMembers(node: JsonNode, known: readonly string[]): Map<string, JsonNode> {
  const members = node.members()
  for (const [name, member] of members) {
    if (!known.includes(name)) throw member.error(`is not a known key. The keys are ${known.join(', ')}`)
  }
  return members
}

function milliseconds(node: JsonNode): number {
  const { value } = node
  if (Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_MILLISECONDS) return Number(value)
  throw node.mustBe(`a whole number of milliseconds from 1 to ${MAX_MILLISECONDS}`)
}

/** Checked now, by the library's own rules, so that a wrong one is found before any server starts. */
function readLimits(node: JsonNode): CodeModeLimits {
  for (const [name, member] of node.members()) {
    try {
      checkCodeModeConfig('is refused', { tools: [], limits: { [name]: member.value } })
    } catch (error) {
      throw member.error(reasonOf(error))
    }
  }
  return Object.fromEntries([...node.members()].map(([name, member]) => [name, member.value]))
}

function readSettings(section: JsonNode | undefined): Settings {
  const settings = { ...EMPTY_CONFIG.settings }
  if (!section) return settings
  for (const [name, node] of knownMembers(section, ['timeout', 'discovery', 'limits', 'startupTimeout'])) {
    if (name === 'timeout' || name === 'startupTimeout') {
      settings[name] = milliseconds(node)
    } else if (name === 'limits') {
      settings.limits = readLimits(node)
    } else {
      const { value } = node
      if (value !== 'inline' && value !== 'search') throw node.mustBe('"inline" or "search"')
      settings.discovery = value
    }
  }
  return settings
}

export async function readConfig(path: string): Promise<Config> {
  const root = JsonNode.parse(path, await readTextFile(path))
  const members = root.members()
  // VS Code says `servers`, and in its settings file nests that under `mcp`.
  const lists = [
    members.get('mcpServers'),
    members.get('servers'),
    members.get('mcp')?.members().get('servers'),
  ]
  for (const [key, node] of members) {
    if (key !== 'codeMode' && /^code.?mode$/i.test(key))
      throw node.error('is not a known key. Did you mean "codeMode"?')
    if (/^(require|needs)Approval$/i.test(key)) throw node.error("belongs in a server's entry")
  }
  if (!lists.some(Boolean)) {
    const keys = [...members.keys()].slice(0, 8).map((key) => `"${key}"`)
    throw root.error(
      `needs an "mcpServers" object, and has ${keys.length > 0 ? `only ${keys.join(', ')}` : 'no keys'}`,
    )
  }

  const entries = new Map<string, JsonNode>()
  for (const [name, entry] of lists.flatMap((list) => [...(list?.members() ?? [])])) {
    if (entries.has(name)) throw entry.error('names a server that is already listed')
    entries.set(name, entry)
  }
  const folder = dirname(resolve(path))
  return {
    servers: [...entries].flatMap(([name, entry]) => readServerConfig(name, entry, folder) ?? []),
    settings: readSettings(members.get('codeMode')),
  }
}

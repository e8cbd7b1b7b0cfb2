// The config's `codeMode` section.
import { readConfig as checkCodeModeConfig } from '../../api/config.js'
import type { CodeModeConfig } from '../../api/types.js'
import { MemoryStore } from '../../stores/memory.js'
import { reasonOf } from '../io/report.js'
import type { JsonNode } from './json-node.js'
import { readUndoRules, type UndoRule } from './undo-config.js'
import type { Variables } from './variables.js'

export interface CommandSettings {
  timeout?: number
  /** Chosen by the catalog's size when absent. */
  discovery?: 'inline' | 'search'
  /** Those that go to `createCodeMode` as they are. */
  options: Partial<CodeModeConfig>
  /** How long the other servers wait for one that is slow to start. */
  startupTimeout: number
  /** A PostgreSQL URL, or the path of a SQLite file. */
  store?: string
  /** Read only by `mcp --http`, so that the other commands need not have their variables. */
  tokens(): string[]
  /** Names, besides this machine's, under which `mcp --http` is reached. */
  allowedHosts: string[]
  /** By the id of the tool that writes. */
  undo: Map<string, UndoRule>
}

export const DEFAULT_SETTINGS: CommandSettings = {
  options: {},
  startupTimeout: 15_000,
  tokens: () => [],
  allowedHosts: [],
  undo: new Map(),
}

const PASSED_ON = ['limits', 'checks', 'learnShapes', 'approval']
const KEYS = [
  'timeout',
  'discovery',
  'startupTimeout',
  'store',
  'tokens',
  'allowedHosts',
  'undo',
  ...PASSED_ON,
]

export function isPostgresUrl(store: string): boolean {
  return /^postgres(ql)?:\/\//i.test(store)
}

/** Checked now, by the library's own rules, so that a wrong one is found before any server starts. */
function readOption(name: string, node: JsonNode): unknown {
  function check(place: JsonNode, value: unknown): unknown {
    try {
      checkCodeModeConfig('is refused', { tools: [], store: new MemoryStore(), [name]: value })
      return place.value
    } catch (error) {
      throw place.error(reasonOf(error))
    }
  }
  if (!node.isObject) return check(node, node.value)
  return Object.fromEntries(
    [...node.members()].map(([key, member]) => [key, check(member, { [key]: member.value })]),
  )
}

function readStore(node: JsonNode, variables: Variables): string {
  node.string()
  const text = variables.text(node)
  if (isPostgresUrl(text)) return text
  if (!text || /^\w+:\/\//.test(text))
    throw node.error('must be the path of a SQLite file, or a postgres:// URL')
  return variables.path(node)
}

function readToken(node: JsonNode, variables: Variables): string {
  const token = variables.text(node).trim()
  if (!/^[!-~]+$/.test(token)) throw node.error('must be ASCII text without spaces, and not empty')
  // Passed on as written, a variable's name would be a token that anyone can guess.
  if (/^(\$(env:)?\w+|%\w+%)$/.test(token)) throw node.error('names a variable that is not set')
  return token
}

function readHost(node: JsonNode): string {
  const text = node.string()
  const url = text.includes('://') ? text : `http://${text}`
  if (!URL.canParse(url) || text.includes('*')) throw node.mustBe('a host name')
  return new URL(url).hostname
}

export function readSettings(section: JsonNode | undefined, variables: Variables): CommandSettings {
  const settings = { ...DEFAULT_SETTINGS }
  for (const [name, node] of section?.knownMembers(KEYS) ?? []) {
    if (name === 'timeout' || name === 'startupTimeout') settings[name] = node.milliseconds()
    else if (name === 'store') settings.store = readStore(node, variables)
    else if (name === 'tokens')
      settings.tokens = () => node.elements().map((token) => readToken(token, variables))
    else if (name === 'allowedHosts') settings.allowedHosts = node.elements().map(readHost)
    else if (name === 'undo') settings.undo = readUndoRules(node)
    else if (name === 'discovery') settings.discovery = readOption(name, node) as CommandSettings['discovery']
    else settings.options = { ...settings.options, [name]: readOption(name, node) }
  }
  return settings
}

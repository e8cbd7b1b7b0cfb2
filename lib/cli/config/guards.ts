// Which of an entry's tools are offered, which need approval, and what labels they have.
import { BUILT_IN_LABELS, labelProblem } from '../../tools/labels.js'
import { ConfigEntry } from './entry.js'
import type { JsonNode } from './json-node.js'

export interface NameList {
  /** Where the config has it, for messages. */
  key: string
  /** `*` stands for any text. */
  names: string[]
  /** It names tools of any server, so a name that one lacks is no mistake. */
  isShared?: boolean
}

export interface Guards {
  /** A tool must be in each of these. */
  included: NameList[]
  excluded: NameList[]
  /** `writes` stands for the tools that are not marked as reads. */
  requireApproval: boolean | 'writes' | string[]
  /** By the name of a tool, in which `*` stands for any text. */
  labels: Record<string, string[]>
  /** Those that the model may also call without a program. */
  direct: NameList
}

const INCLUDING = ['includeTools', 'includedTools', 'allowedTools', 'allowTools', 'enabledTools', 'include']
export const EXCLUDING = [
  'disabledTools',
  'excludeTools',
  'excludedTools',
  'blockedTools',
  'deniedTools',
  'denyTools',
  'disallowedTools',
  'exclude',
]
const NESTED_INCLUDING = [...INCLUDING, 'allow', 'allowed', 'enabled']
const NESTED_EXCLUDING = [...EXCLUDING, 'deny', 'denied', 'block', 'blocked', 'disabled']

/** Gemini CLI lets a name be followed by arguments in brackets. */
export function nameList(key: string, node: JsonNode): NameList {
  const names = typeof node.value === 'string' ? node.string().split(',') : node.strings()
  return { key, names: names.map((name) => name.replace(/\(.*\)$/, '').trim()) }
}

function listsIn(entry: ConfigEntry, keys: string[]): NameList[] {
  return keys.flatMap((key) => entry.all(key).map((node) => nameList(key, node)))
}

function approvalRuleOf(node: JsonNode | undefined): Guards['requireApproval'] {
  const rule = node?.value ?? false
  if (typeof rule === 'boolean' || rule === 'writes') return rule
  if (!Array.isArray(rule)) throw node!.mustBe('true, false, "writes" or a list of tool names')
  return node!.strings()
}

function labelListOf(node: JsonNode): string[] {
  return node.elements().map((label) => {
    const problem = labelProblem(label.value)
    if (problem !== undefined) throw label.mustBe(problem)
    return label.string()
  })
}

function labelsOf(node: JsonNode | undefined): Guards['labels'] {
  if (!node) return {}
  if (!node.isObject) return { '*': labelListOf(node) }
  const lists = [...node.members()].map(([name, list]): [string, string[]] => {
    if (BUILT_IN_LABELS.includes(name))
      throw list.error(`is a label, where a tool's name belongs. Write { "the_tool": ["${name}"] }`)
    return [name, labelListOf(list)]
  })
  return Object.fromEntries(lists)
}

function directOf(node: JsonNode | undefined): NameList {
  if (node && typeof node.value !== 'boolean') return nameList('direct', node)
  return { key: 'direct', names: node?.value ? ['*'] : [] }
}

/** `tools` is a list of those to offer, a switch for each name, or an object with lists of its own. */
function addNested(guards: Guards, key: string, node: JsonNode): void {
  if (!node.isObject) return void guards.included.push(nameList(key, node))
  const switches = [...node.members()]
  if (switches.every(([, member]) => typeof member.value === 'boolean')) {
    const named = (isOn: boolean): string[] =>
      switches.filter(([, member]) => member.value === isOn).map(([name]) => name)
    if (named(false).includes('*')) guards.included.push({ key, names: named(true) })
    guards.excluded.push({ key, names: named(false).filter((name) => name !== '*') })
    return
  }
  const nested = new ConfigEntry(node)
  guards.included.push(...listsIn(nested, NESTED_INCLUDING))
  guards.excluded.push(...listsIn(nested, NESTED_EXCLUDING))
  nested.finish()
}

export function readGuards(entry: ConfigEntry): Guards {
  const guards = {
    included: listsIn(entry, INCLUDING),
    excluded: listsIn(entry, EXCLUDING),
    requireApproval: approvalRuleOf(entry.get('requireApproval', 'needsApproval')),
    labels: labelsOf(entry.get('labels')),
    direct: directOf(entry.get('direct', 'directTools')),
  }
  for (const key of ['tools', 'toolFilter']) for (const node of entry.all(key)) addNested(guards, key, node)
  return guards
}

// The config's `codeMode.undo`: for a tool of a server or an API, the call that takes one of its writes back.
import { type Fields, isObject } from '../../base/objects.js'
import type { JsonNode } from './json-node.js'

const REFERENCE = /^\$(args|result)((?:\.[^.]+)*)$/

export interface UndoRule {
  /** Its id. */
  tool: string
  input: Fields
}

function checkReferences(node: JsonNode): void {
  const { value } = node
  if (node.isObject) node.members().forEach(checkReferences)
  else if (Array.isArray(value)) node.elements().forEach(checkReferences)
  else if (typeof value === 'string' && /^\$\{?[a-z]/i.test(value) && !REFERENCE.test(value))
    throw node.mustBe('a reference like "$args.id" or "$result.id"')
}

/** By the id of the tool that writes. */
export function readUndoRules(section: JsonNode): Map<string, UndoRule> {
  return new Map(
    [...section.members()].map(([id, node]) => {
      const members = node.knownMembers(['tool', 'input'])
      const [tool, input] = [members.get('tool'), members.get('input')]
      if (!tool || !input) throw node.error('needs "tool" and "input"')
      if (!input.isObject) throw input.mustBe('an object')
      checkReferences(input)
      return [id, { tool: tool.string(), input: input.exactValue as Fields }]
    }),
  )
}

/** Throws where the write lacks a value, since a delete without its id may delete much more. */
export function filledIn(template: unknown, write: { args: unknown; result: unknown }): unknown {
  if (Array.isArray(template)) return template.map((item) => filledIn(item, write))
  if (isObject(template))
    return Object.fromEntries(Object.entries(template).map(([key, member]) => [key, filledIn(member, write)]))
  const [, root, path] = (typeof template === 'string' && REFERENCE.exec(template)) || []
  if (root === undefined) return template
  let value = write[root as keyof typeof write]
  for (const key of path!.split('.').slice(1))
    value =
      typeof value === 'object' && value !== null && Object.hasOwn(value, key)
        ? (value as Fields)[key]
        : undefined
  if (value === undefined)
    throw Object.assign(new Error(`The write has no ${template as string}`), { unknownOutcome: false })
  return value
}

// The one rule by which a program gets an MCP reply's data instead of its envelope.
import { type Fields, isObject } from '../base/objects.js'
import { functionNameOf } from '../base/tool-id.js'
import type { CallScope } from './host-tool.js'
import { isLongInteger } from './lenient/exact-json.js'
import { dataOfText } from './reply-rule.js'

/** Marks a tool whose replies follow this rule, which the instructions then state. */
export const FROM_MCP: unique symbol = Symbol.for('codemode-isolate.mcp')

/** On a tool: what its server says about using it, which the model is shown once. */
export const SERVER_INSTRUCTIONS: unique symbol = Symbol.for('codemode-isolate.server-instructions')

/** For `RAW_REPLY`. */
export const MCP_ENVELOPE_TYPE =
  '{ content: { type: string; text?: string; [key: string]: any }[]; structuredContent?: any; isError?: boolean; _meta?: any }'

const ENVELOPE_KEY = /^(content|structuredContent|is_?error|_meta|resultType)$/i

type Warn = (problem: string) => void

/** The tool answered with `isError`. */
class McpToolError extends Error {
  override name = 'McpToolError'
}

function isText(block: unknown): block is { text: string } {
  return isObject(block) && block.type === 'text' && typeof block.text === 'string'
}

function dataOfTexts(texts: string[], warn?: Warn): unknown {
  if (texts.length > 1) {
    const problems = new Set<string>()
    const rows = texts.map((text) => dataOfText(text, (problem) => problems.add(problem)))
    if (rows.every((row) => typeof row !== 'string')) {
      for (const problem of problems) warn?.(problem)
      return rows
    }
  }
  return dataOfText(texts.join('\n'), warn)
}

/** A scalar equals its text, and a long integer the number to which an SDK has rounded it. */
function isCopy(copy: unknown, original: unknown): boolean {
  if (typeof original !== 'object' || original === null) {
    if (copy === original || copy === String(original)) return true
    return (
      typeof copy === 'string' && typeof original === 'number' && copy !== '' && Number(copy) === original
    )
  }
  if (typeof copy !== 'object' || copy === null || Array.isArray(copy) !== Array.isArray(original))
    return false
  return Object.entries(copy).every(([key, member]) => isCopy(member, (original as Fields)[key] ?? null))
}

/** Puts back the digits that an SDK rounded off, from the copy in the text. */
function withDigitsOf(copy: unknown, original: unknown): unknown {
  if (typeof original === 'number') return typeof copy === 'string' && isLongInteger(copy) ? copy : original
  if (typeof original !== 'object' || original === null || typeof copy !== 'object' || !copy) return original
  const restored = (member: unknown, key: string | number): unknown =>
    withDigitsOf((copy as Fields)[key], member)
  if (Array.isArray(original)) return original.map(restored)
  return Object.fromEntries(Object.entries(original).map(([key, member]) => [key, restored(member, key)]))
}

/** Servers wrap a list or a string in an object with one more key, since older revisions want an object. */
function structuredData(structured: unknown, blocks: unknown[], texts: string[], warn: Warn): unknown {
  const members = isObject(structured) ? Object.entries(structured) : []
  const places = [structured, ...members.map(([, member]) => member)]
  const isHeld = (copy: unknown): boolean => places.some((place) => isCopy(copy, place))

  const others = blocks.filter((block) => !isText(block))
  if (others.length > 0 && !isHeld(blocks) && !others.every(isHeld)) {
    const kinds = new Set(
      others.map((block) => String(isObject(block) ? block.type : 'unknown').slice(0, 40)),
    )
    warn(`also has content of type ${[...kinds].join(' and ')}, which was left out`)
  }
  if (texts.every((text) => text.trim() === '') || isHeld(blocks)) return structured

  const data = dataOfTexts(texts)
  for (const copy of [data, [data], texts, texts.join('\n')]) {
    const at = places.findIndex((place) => isCopy(copy, place))
    if (at < 0) continue
    if (!texts.some((text) => /\d{16}/.test(text))) return structured
    return withDigitsOf(at === 0 ? copy : { [members[at - 1]![0]]: copy }, structured)
  }
  if (!texts.every((text) => isHeld(text) || isHeld(dataOfText(text)))) {
    warn('also has text that is no copy of its structuredContent, which was left out')
  }
  return structured
}

/**
 * What a program gets for the result of a `tools/call`: with `scope.raw` the envelope itself, else its data.
 * Throws an `McpToolError` for `isError`. Any part may be absent, null or of an unknown kind.
 */
export function dataOfMcpReply(
  envelope: unknown,
  toolId: string,
  scope?: Pick<CallScope, 'raw' | 'warn'>,
  name = functionNameOf(toolId),
): unknown {
  if (scope?.raw || !isObject(envelope)) return envelope
  const { content } = envelope
  const listed = typeof content === 'string' ? { type: 'text', text: content } : (content ?? [])
  const blocks = [listed].flat().filter((block) => block !== null) as unknown[]
  const texts = blocks.filter(isText).map((block) => block.text)
  // Null is a value only where the text agrees: serializers also write it for an absent field.
  const structured =
    envelope.structuredContent ?? (texts.join() === 'null' ? envelope.structuredContent : undefined)

  // Python's field is `is_error`, and some servers send it under that name.
  const flag = envelope.isError ?? envelope.is_error
  if (flag === true || flag === 'true') {
    const message = texts.join('\n') || JSON.stringify(structured) || `${toolId} failed and gave no reason`
    throw Object.assign(new McpToolError(message), structured !== undefined && { data: structured })
  }
  const warn: Warn = (problem) =>
    scope?.warn(`A reply of ${toolId} ${problem}. ${name}.raw(input) gives the whole reply.`)
  if (structured !== undefined) return structuredData(structured, blocks, texts, warn)
  const strays =
    blocks.length > 0
      ? []
      : Object.keys(envelope).filter((key) => !ENVELOPE_KEY.test(key) && envelope[key] !== null)
  if (strays.length > 0) warn(`has no content, but has "${strays[0]!.slice(0, 40)}", which was left out`)
  return texts.length === blocks.length ? dataOfTexts(texts, warn) : { content: blocks }
}

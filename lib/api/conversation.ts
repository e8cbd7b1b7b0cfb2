// Who is calling: the context in one shape under every framework, and the conversation that it names.
import { threadIdOf } from '../adapters/conversation.js'
import { type Fields, isObject } from '../base/objects.js'
import { describeValue } from '../base/options.js'
import { CONVERSATION } from '../run/types.js'
import type { Settings } from './config.js'

/** Fields that a framework's tools or we act on. The application's may not stand in for one, even an absent one. */
const RESERVED = new Set(
  [
    'abortSignal codeMode mcp', // Ours
    'agent workflow mastra workspace requestContext writer observe tracing tracingContext', // Mastra
    'runId suspend resumeData suspendPayload',
    'context experimental_context messages toolCallId runContext', // The AI SDK and OpenAI Agents
    'configurable callbacks metadata tags runName signal timeout recursionLimit maxConcurrency', // LangChain
    'toolCall store interrupt',
    'threadId emitCustomEvent inputResponse', // TanStack AI
  ].flatMap((names) => names.split(' ')),
)

/** What LangGraph and Mastra keep for themselves among the application's fields. */
const INTERNAL = /^(__|checkpoint_|mastra__)/

/** The application's fields, from each place where a framework puts them. A later one counts over an earlier one. */
function passedFields(given: Fields): [string, unknown][] {
  const entries = (holder: unknown): [unknown, unknown][] => {
    if (!isObject(holder)) return []
    const isMap = typeof holder.entries === 'function' && typeof holder.get === 'function'
    return isMap ? [...(holder as unknown as Map<unknown, unknown>).entries()] : Object.entries(holder)
  }
  return [given.configurable, given.requestContext, given.experimental_context, given.context]
    .flatMap(entries)
    .filter((field): field is [string, unknown] => typeof field[0] === 'string')
}

/** `given`, with what the application passed at its top level too. The same object if there is nothing to add. */
export function callerContext(given: unknown): Fields | undefined {
  if (!isObject(given)) return undefined
  const added = passedFields(given).filter(
    ([key]) => !(key in given || RESERVED.has(key) || INTERNAL.test(key)),
  )
  if (added.length === 0) return given
  // By descriptors, so that getters stay live.
  const copy = Object.create(
    Object.getPrototypeOf(given) as object | null,
    Object.getOwnPropertyDescriptors(given),
  ) as Fields
  return Object.assign(copy, Object.fromEntries(added))
}

/** What a template makes of a missing value, or of an object. */
const NO_NAME = /undefined|\[object \w+\]/
/** What JSON, arithmetic or `join` make of one. A real name may look the same. */
const DOUBTFUL = /(?<![\p{L}\d])(null|NaN)(?![\p{L}\d])|^[:|]|[:|]$/u

function isWhole(part: unknown, context: Fields): part is string | number | bigint {
  if (typeof part !== 'string') return typeof part === 'bigint' || Number.isFinite(part)
  if (part.trim() === '' || NO_NAME.test(part)) return false
  if (!DOUBTFUL.test(part)) return true
  // A name that the application passed as it is, such as "jo.null@example.com", was not made from a missing value.
  const names = Object.values(context).filter(
    (value): value is string => typeof value === 'string' && /\p{L}/u.test(value.replace(/null|NaN/g, '')),
  )
  const made = names
    .filter((name) => DOUBTFUL.test(name))
    .reduce((rest, name) => rest.replaceAll(name, 'name'), part)
  return !DOUBTFUL.test(made)
}

/** The string under which a conversation is stored. A list's is its JSON, so no two lists share one. */
function nameOf(owner: string, given: unknown, context: Fields): string {
  const refuse = (what: string): TypeError =>
    new TypeError(
      `${owner}: \`conversation\` gave ${what}, so callers could not be kept apart, and this call was refused. ` +
        'It must return a string, or a list of strings and numbers, with no part missing. ' +
        `The context has: ${Object.keys(context).join(', ') || 'no fields'}`,
    )
  if (!Array.isArray(given)) {
    if (isWhole(given, context)) return String(given)
    throw refuse(given instanceof Promise ? 'a promise' : describeValue(given))
  }
  if (given.length === 0) throw refuse('an empty list')
  const parts = Array.from(given as unknown[], (part, at) => {
    if (!isWhole(part, context)) throw refuse(`a list whose part ${at + 1} is ${describeValue(part)}`)
    return typeof part === 'string' ? JSON.stringify(part) : String(part)
  })
  return `[${parts.join(',')}]`
}

/** The reader throws where the config's `conversation` names nobody. Only without one can it give undefined. */
export function conversationReader({
  id,
  conversation,
}: Settings): (given: object | undefined) => string | undefined {
  return (given) => {
    const context = callerContext(given) ?? {}
    if (conversation) return nameOf(id, conversation(context), context)
    return (context[CONVERSATION] as string | undefined) || threadIdOf(context)
  }
}

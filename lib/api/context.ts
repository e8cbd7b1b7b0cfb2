// The context in one shape under every framework: the application's fields are at its top level.
import { type Fields, isObject } from '../base/objects.js'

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
  const { authInfo } = ((given.mcp as Fields | undefined)?.http ?? {}) as { authInfo?: Fields }
  return [
    authInfo?.extra,
    given.configurable,
    given.requestContext,
    given.experimental_context,
    given.context,
  ]
    .flatMap(entries)
    .filter((field): field is [string, unknown] => typeof field[0] === 'string')
}

/** `given`, with what the application passed at its top level too. The same object if there is nothing to add. */
export function callerContext(given: unknown): Fields {
  if (!isObject(given)) return {}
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

// What a framework's context says of the calls that came before this one.
import { type Fields, isObject } from '../../base/objects.js'

/** Each costs the ledger a look-up. */
const MAX_EARLIER_RUNS = 64
/** Past the wrappers of any framework's tool result. */
const MAX_DEPTH = 8
/** An outcome that has become text, perhaps inside other JSON. */
const RUN_ID_IN_TEXT = /\\*"runId\\*": ?\\*"([\da-f-]{32,36})\\*"/g

/** The thread of Mastra, LangGraph or TanStack AI. The AI SDK and OpenAI Agents tell a tool of none. */
export function threadIdOf(context: Fields): string | undefined {
  const id =
    (context.agent as Fields | undefined)?.threadId ??
    (context.configurable as Fields | undefined)?.thread_id ??
    context.threadId
  return (typeof id === 'string' && id !== '') || typeof id === 'number' ? String(id) : undefined
}

/** The chat so far, as the AI SDK, Mastra or LangChain shows it to a tool. */
export function messagesOf({ messages, agent, state }: Fields): readonly unknown[] {
  const { getMessages, messages: ofAgent } = (agent ?? {}) as Fields
  const found: unknown =
    typeof getMessages === 'function'
      ? getMessages.call(agent)
      : (messages ?? ofAgent ?? (state as Fields | undefined)?.messages)
  return Array.isArray(found) ? found : []
}

function* runIdsOf(value: unknown, depth: number): Generator<string> {
  if (typeof value === 'string') for (const [, runId] of value.matchAll(RUN_ID_IN_TEXT)) yield runId!
  else if (isObject(value) && typeof value.success === 'boolean' && 'logs' in value) {
    if (typeof value.runId === 'string') yield value.runId
  } else if (typeof value === 'object' && value !== null && depth > 0 && !ArrayBuffer.isView(value))
    for (const member of Object.values(value).reverse()) yield* runIdsOf(member, depth - 1)
}

/** The runs whose outcomes are in `messages`, newest first. */
export function runsIn(messages: readonly unknown[]): string[] {
  const found = new Set<string>()
  for (const runId of runIdsOf(messages, MAX_DEPTH)) if (found.add(runId).size === MAX_EARLIER_RUNS) break
  return [...found]
}

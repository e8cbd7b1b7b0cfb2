import { type Fields, isObject } from '../base/objects.js'

/** The thread of Mastra, LangGraph or TanStack AI. The AI SDK and OpenAI Agents tell a tool of none. */
export function threadIdOf(context: unknown): string | undefined {
  if (!isObject(context)) return undefined
  const id =
    (context.agent as Fields | undefined)?.threadId ??
    (context.configurable as Fields | undefined)?.thread_id ??
    context.threadId
  return (typeof id === 'string' && id !== '') || typeof id === 'number' ? String(id) : undefined
}

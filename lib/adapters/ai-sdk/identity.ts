// Which call of the AI SDK this is. It is delivered again when an approval is sent twice, or a workflow retries a step.
import type { ModelMessage } from 'ai'
import { isObject } from '../../base/objects.js'
import { callKey } from '../shared/call-key.js'
import type { Delivery } from '../shared/entry.js'

export interface CallOptions {
  toolCallId?: string
  messages?: ModelMessage[]
  context?: unknown
  experimental_context?: unknown
}

/** The inputs that a model has just sent. */
const fresh = new WeakSet<object>()

/** The tool's hook of this name. */
export function onInputAvailable({ input }: { input: unknown }): void {
  if (isObject(input)) fresh.add(input)
}

/** Where the code tool itself has been approved. */
function approvalIdOf({ toolCallId, messages = [] }: CallOptions): string | undefined {
  if (messages.at(-1)?.role !== 'tool') return undefined
  const parts = messages.findLast(({ role }) => role === 'assistant')?.content
  const results = messages.at(-1)?.content
  const concernsCall = (part: object): boolean => 'toolCallId' in part && part.toolCallId === toolCallId
  if (!Array.isArray(parts) || (Array.isArray(results) && results.some(concernsCall))) return undefined
  const request = parts.find((part) => part.type === 'tool-approval-request' && concernsCall(part))
  return request && 'approvalId' in request ? request.approvalId : undefined
}

/** What the chat has said, without its files. */
function textsOf(messages: ModelMessage[]): unknown[] {
  return messages.map(({ content }) =>
    typeof content === 'string' ? content : content.map((part) => ('text' in part ? part.text : part.type)),
  )
}

/** The application's ids, which keep apart callers who have said the same. */
function idsIn(context: unknown): unknown[] {
  const isId = ([, value]: [string, unknown]): boolean =>
    typeof value === 'string' || typeof value === 'number'
  return isObject(context) ? Object.entries(context).filter(isId) : []
}

export async function identityOf(
  input: object,
  options: CallOptions,
): Promise<Pick<Delivery, 'key' | 'arrival'>> {
  const arrival = fresh.delete(input) ? 'first' : 'again'
  const approvalId = approvalIdOf(options)
  if (approvalId !== undefined) return { key: await callKey(['ai-sdk', approvalId], input) }
  const { toolCallId, messages = [], context, experimental_context: olderContext } = options
  if (toolCallId === undefined) return {}
  return {
    key: await callKey(['ai-sdk', toolCallId, textsOf(messages), idsIn(context ?? olderContext)], input),
    arrival,
  }
}

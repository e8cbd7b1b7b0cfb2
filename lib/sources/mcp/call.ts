// Sends one call to a server.
import type { Tool } from '@modelcontextprotocol/client'
import type { Fields } from '../../base/objects.js'
import type { Progress } from './caller.js'
import { cancellable } from './request.js'
import { failureOf, NoReply, NotSent, withData } from './failure.js'
import { type CallOptions, isModern, type McpClient, request, type ToolDescriptor } from './sdk-client.js'

export interface McpCall {
  descriptor: ToolDescriptor
  args: Fields
  signal?: AbortSignal
  onProgress?(progress: Progress): void
}

/** For a tool that only runs as a task. `tasks/result` answers when the task has ended. */
async function callAsTask(client: McpClient, params: Fields, options: CallOptions): Promise<Fields> {
  const created = await request(client, 'tools/call', { ...params, task: {} }, options)
  if (!created.task) return created
  const reference = { taskId: (created.task as Fields).taskId }
  try {
    return await request(client, 'tasks/result', reference, options)
  } catch (error) {
    // The task has begun. So this request's refusal does not mean that nothing ran, and the call is not sent again.
    const failure = options.signal?.aborted ? undefined : failureOf(error, client.transport !== undefined)
    throw failure ? new NoReply(`began the task, and then ${failure.message}`) : error
  } finally {
    // Refused only when the task has ended anyway.
    if (options.signal?.aborted) request(client, 'tasks/cancel', reference).catch(() => {})
  }
}

function send(client: McpClient, { descriptor, args }: McpCall, options: CallOptions): Promise<Fields> {
  const { name, inputSchema } = descriptor
  const params = { name, arguments: args }
  // `callTool` copies arguments into the headers that the schema names. Without the output schema it checks no reply.
  if (isModern(client))
    return client.callTool(params, { ...options, toolDefinition: { name, inputSchema } as Tool })
  if (descriptor.execution?.taskSupport === 'required') return callAsTask(client, params, options)
  return request(client, 'tools/call', params, options)
}

/** Gives the envelope. Rejects with the server's own error, the signal's, or a `ServerFailure`. */
export async function callOn(client: McpClient, call: McpCall): Promise<Fields> {
  if (!client.transport) throw new NotSent('has stopped or disconnected')
  try {
    return await cancellable(call.signal, (options) =>
      send(client, call, { ...options, onprogress: call.onProgress }),
    )
  } catch (error) {
    const failure = call.signal?.aborted ? undefined : failureOf(error, client.transport !== undefined)
    throw failure ?? withData(error)
  }
}

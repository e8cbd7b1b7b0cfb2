// Calls a server's tool, and takes its data out of the envelope.
import type { Client } from '@modelcontextprotocol/sdk/client/index.js'
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js'
import {
  type CallToolRequest,
  type CallToolResult,
  CallToolResultSchema,
  CreateTaskResultSchema,
  ResultSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js'
import { cancellable } from './request.js'
import { parsedIfStructured } from './text-data.js'

/** The part of the SDK's `Client` that is used, so that another copy of the SDK fits too. */
export type McpClient = Pick<
  Client,
  'request' | 'callTool' | 'getServerCapabilities' | 'setNotificationHandler' | 'transport' | 'onerror'
>

/** The tool answered with `isError`. */
class McpToolError extends Error {
  override name = 'McpToolError'
}

function dataOf({ content, structuredContent, isError }: CallToolResult, id: string): unknown {
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []))
  if (isError) {
    const message = texts.join('\n') || JSON.stringify(structuredContent) || `${id} failed and gave no reason`
    throw Object.assign(new McpToolError(message), structuredContent && { data: structuredContent })
  }
  if (structuredContent !== undefined) return structuredContent
  return texts.length === content.length ? parsedIfStructured(texts.join('\n')) : { content }
}

/** For a tool that only runs as a task. `tasks/result` answers when the task has ended. */
async function callAsTask(
  client: McpClient,
  params: CallToolRequest['params'],
  options: RequestOptions,
): Promise<CallToolResult> {
  const { task } = await client.request({ method: 'tools/call', params }, CreateTaskResultSchema, {
    ...options,
    task: {},
  })
  const reference = { taskId: task.taskId }
  try {
    return await client.request({ method: 'tasks/result', params: reference }, CallToolResultSchema, options)
  } finally {
    if (options.signal?.aborted) {
      // Refused only when the task has ended anyway.
      client.request({ method: 'tasks/cancel', params: reference }, ResultSchema).catch(() => {})
    }
  }
}

export async function callMcpTool(
  client: McpClient,
  { id, descriptor }: { id: string; descriptor: Tool },
  input: unknown,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  if (!client.transport) throw new Error(`${id} was not called: its MCP server has stopped or disconnected`)
  const params = { name: descriptor.name, arguments: input as Record<string, unknown> }
  let result
  try {
    result = await cancellable(signal, (options) =>
      descriptor.execution?.taskSupport === 'required'
        ? callAsTask(client, params, options)
        : (client.callTool(params, CallToolResultSchema, options) as Promise<CallToolResult>),
    )
  } catch (cause) {
    if (client.transport) throw cause
    throw new Error(`The MCP server of ${id} stopped during the call, which may have taken effect`, { cause })
  }
  return dataOf(result, id)
}

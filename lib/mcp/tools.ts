// An MCP server's tools, as a code mode takes them.
import type { Tool } from '@modelcontextprotocol/sdk/types.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import { callMcpTool, type McpClient } from './call.js'
import { listAllTools, watchTools } from './listing.js'

export type { McpClient }

export interface McpTool {
  id: string
  description: string
  inputSchema: object
  outputSchema?: object
  /** The server's group, unless the tool has `readOnlyHint`. */
  serial?: string
  execute(input?: unknown, context?: { abortSignal?: AbortSignal }): Promise<unknown>
}

/** By id. */
export type McpTools = Record<string, McpTool>

export interface ToolsFromMcpOptions {
  /** Ids become `<prefix>_<tool>`. A prefix that ends in a separator gets no second one. */
  prefix?: string
  /** Gets all the server's tools after each change. Takes over the client's handler of that notification. */
  onChange?(tools: McpTools): unknown
}

const FROM_MCP = Symbol.for('codemode-isolate.mcp')

const serialGroups = new WeakMap<McpClient, string>()
let serialGroupCount = 0

function serialGroupOf(client: McpClient): string {
  const group = serialGroups.get(client) ?? `mcp-server-${++serialGroupCount}`
  serialGroups.set(client, group)
  return group
}

export function toolFromDescriptor(client: McpClient, id: string, descriptor: Tool): McpTool {
  const { description, title, annotations, inputSchema, outputSchema } = descriptor
  return {
    id,
    description: description || title || annotations?.title || '',
    inputSchema: inputSchema ?? { type: 'object' },
    ...(outputSchema && { outputSchema }),
    ...(annotations?.readOnlyHint !== true && { serial: serialGroupOf(client) }),
    execute: (input = {}, context) => callMcpTool(client, { id, descriptor }, input, context?.abortSignal),
    ...{ [FROM_MCP]: true },
  }
}

/** A snapshot of the tools of the server that `client` is connected to. */
export async function toolsFromMcp(client: McpClient, options: ToolsFromMcpOptions = {}): Promise<McpTools> {
  checkOptionNames('toolsFromMcp', options, ['prefix', 'onChange'])
  const { prefix = '', onChange } = options
  if (typeof client?.request !== 'function' || typeof client.callTool !== 'function') {
    throw wrongOption('toolsFromMcp', 'the client', 'a Client of @modelcontextprotocol/sdk', client)
  }
  if (typeof prefix !== 'string') throw wrongOption('toolsFromMcp', 'prefix', 'a string', prefix)
  if (onChange !== undefined && typeof onChange !== 'function') {
    throw wrongOption('toolsFromMcp', 'onChange', 'a function', onChange)
  }
  if (!client.transport)
    throw new Error('toolsFromMcp: the client is not connected. Await client.connect() first.')

  const start = /(^|[_.:/-])$/.test(prefix) ? prefix : `${prefix}_`
  const recordOf = (descriptors: Tool[]): McpTools =>
    Object.fromEntries(
      descriptors.map((descriptor) => {
        const id = start + descriptor.name
        return [id, toolFromDescriptor(client, id, descriptor)]
      }),
    )
  return recordOf(
    await (onChange ? watchTools(client, (tools) => onChange(recordOf(tools))) : listAllTools(client)),
  )
}

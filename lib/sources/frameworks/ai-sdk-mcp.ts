// The tools of @ai-sdk/mcp give MCP's envelope, also for an error.
import { type Fields, isObject, messageOf } from '../../base/objects.js'
import { callScopeOf, type HostTool, RAW_REPLY } from '../../tools/host-tool.js'
import { dataOfMcpReply, FROM_MCP, MCP_ENVELOPE_TYPE } from '../../tools/mcp-reply.js'
import { readPlainTool } from '../../tools/plain.js'
import type { ToolContext } from '../../tools/types.js'

export function isAiSdkMcpTool({ toModelOutput, metadata, ...rest }: Fields): boolean {
  if (typeof toModelOutput !== 'function') return false
  return (
    toModelOutput.name === 'mcpToModelOutput' ||
    '_meta' in rest ||
    (isObject(metadata) && 'clientName' in metadata)
  )
}

/** The client throws one class for everything. Only an answer of the server has a `code`. */
function noteFailure(thrown: unknown, context: ToolContext): void {
  if (!isObject(thrown) || typeof thrown.code === 'number') return
  const message = messageOf(thrown)
  if (/^Tool ".*" (returned|did not return) /.test(message)) callScopeOf(context)?.returned()
  else if (!message.includes('from a closed client')) thrown.unknownOutcome = true
}

export function readAiSdkMcpTool(id: string, tool: Fields): HostTool {
  const call = (tool.execute as (input: unknown, context: ToolContext) => unknown).bind(tool)
  // Then the client takes the data out itself, unless the reply is an error.
  const typed = tool.outputSchema !== undefined

  async function execute(input: unknown, context: ToolContext): Promise<unknown> {
    let reply: unknown
    try {
      reply = await call(input, context)
    } catch (thrown) {
      noteFailure(thrown, context)
      throw thrown
    }
    const isEnvelope = isObject(reply) && Array.isArray(reply.content) && (!typed || reply.isError === true)
    return isEnvelope ? dataOfMcpReply(reply, id, callScopeOf(context)) : reply
  }

  const marks = typed ? {} : { [FROM_MCP]: true, [RAW_REPLY]: MCP_ENVELOPE_TYPE }
  return { ...readPlainTool(id, { ...tool, execute }), ...marks }
}

// LangChain's tools validate inside `invoke`.
import { type Fields, isObject, messageOf } from '../../base/objects.js'
import { approvalTestOf } from '../../tools/approval-rule.js'
import type { CallScope, HostTool } from '../../tools/host-tool.js'
import { readReply } from '../../tools/reply.js'
import { readSchema } from '../../tools/schemas/read-schema.js'
import type { ToolContext } from '../../tools/types.js'
import { inputCheck, invalidArguments } from '../../tools/validation.js'

/** Of the outer call alone. With a tool call's id in its config, a tool would give text in place of data. */
const OUTER_ONLY = ['toolCall', 'toolCallId', 'runId', 'runName', 'timeout']

const REFUSAL = 'Received tool input did not match expected schema'

function configOf(context: ToolContext): Fields {
  const config: Fields = { ...context, signal: context.abortSignal }
  for (const key of OUTER_ONLY) delete config[key]
  return config
}

function dataOf(id: string, reply: unknown, scope: CallScope): unknown {
  if (!isObject(reply) || reply.lc_direct_tool_output !== true) return reply
  if (!('tool_call_id' in reply)) {
    scope.returned()
    throw new Error(
      `${id} ran and returned a LangGraph Command, which a program cannot apply. Call it directly`,
    )
  }
  if (reply.status !== 'error') return reply.content
  throw new Error(typeof reply.content === 'string' ? reply.content : JSON.stringify(reply.content))
}

/** LangChain's MCP adapters throw one class for everything, so only the message says how far the call got. */
function noteMcpFailure(thrown: unknown, scope: CallScope): void {
  if (!isObject(thrown) || thrown.name !== 'ToolException') return
  const message = messageOf(thrown)
  if (/^MCP tool "[^"]*" on server "[^"]*" returned output its schema rejects/.test(message)) scope.returned()
  else if (message.startsWith('Error calling tool ')) thrown.unknownOutcome = true
}

export function readLangChainTool(id: string, tool: Fields): HostTool {
  const invoke = (tool.invoke as (input: unknown, config: Fields) => Promise<unknown>).bind(tool)
  const input = readSchema(id, 'input', tool.schema)
  const approvalTest = approvalTestOf(id, tool)
  const parse = approvalTest && inputCheck(id, input)
  return {
    input: input?.json,
    checkedInput: input?.json,
    hasOwnValidator: input?.validate !== undefined,
    mayNeedApproval: approvalTest !== undefined,
    parse,
    needsApproval: approvalTest && ((value, scope) => approvalTest(value, scope.context)),
    async execute(_value, scope) {
      const args = input?.reviver ? input.reviver.revive(scope.args) : scope.args
      // LangChain would unwrap it, and run the tool on arguments that nobody checked or approved.
      if (isObject(args) && args.type === 'tool_call') {
        throw invalidArguments(id, '/type must not be "tool_call", which LangChain reserves')
      }
      let reply: unknown
      try {
        reply = await invoke(args, configOf(scope.context))
      } catch (thrown) {
        noteMcpFailure(thrown, scope)
        const message = messageOf(thrown)
        // A tool that this one called may have refused its own input.
        const refused = message.startsWith(REFUSAL) && (thrown as Fields).output === JSON.stringify(args)
        throw refused ? invalidArguments(id, message) : thrown
      }
      return readReply(id, dataOf(id, reply, scope), scope)
    },
  }
}

import { checkOptionNames, wrongOption } from '../options.js'
import type { JsonSchema } from '../shown.js'
import { CallRefusal } from '../transports/contract.js'
import { approvalTestOf } from './approval-rule.js'
import { coreCheck } from './core-check.js'
import type { HostTool } from './host-tool.js'
import { BARE_EXECUTE, readPlainTool } from './plain.js'
import { descriptionOf, serialOf } from './read-tool.js'
import type { SchemaInput, Tool, ToolContext, ToolDefinition, ToolSchema } from './types.js'
import { invalidArguments, invalidReply } from './validation.js'
import { type Fields, namedError } from './values.js'

const OPTIONS = [
  'id',
  'description',
  'inputSchema',
  'outputSchema',
  'execute',
  'serial',
  'requireApproval',
  'needsApproval',
]

type DirectCall = (args: unknown, context: object | undefined) => Promise<unknown>

function checkOf(id: string, schema: JsonSchema | undefined): ReturnType<typeof coreCheck> | undefined {
  return schema === undefined ? undefined : coreCheck(id, schema)
}

/** Does what a run would do around the tool, apart from approval and `serial`. */
function directCall(id: string, tool: HostTool): DirectCall {
  const argumentsProblem = checkOf(id, tool.hasOwnValidator ? undefined : tool.checkedInput)
  const replyProblem = checkOf(id, tool.checkedOutput)

  async function parse(args: unknown): Promise<unknown> {
    try {
      const problem = argumentsProblem?.(args)
      if (problem !== undefined) throw invalidArguments(id, problem)
      return tool.parse ? await tool.parse(args) : args
    } catch (thrown) {
      // Let out of a calling tool, a refusal would say that the caller had not run.
      throw thrown instanceof CallRefusal ? namedError(thrown.name, thrown.message) : thrown
    }
  }

  return async (args, given) => {
    const context = { ...given } as ToolContext
    context.abortSignal ??= new AbortController().signal
    const reply = await tool.execute(await parse(args), { args, context, callId: id })
    const problem = replyProblem?.(reply)
    if (problem !== undefined) throw invalidReply(id, problem)
    return reply
  }
}

/** Makes a tool, typed by its schemas, that also validates when it is called directly. */
export function createTool<
  const Id extends string,
  InputSchema extends ToolSchema | undefined = undefined,
  OutputSchema extends ToolSchema | undefined = undefined,
  Reply extends SchemaInput<OutputSchema, unknown> = SchemaInput<OutputSchema, unknown>,
>(
  definition: ToolDefinition<Id, InputSchema, OutputSchema, Reply>,
): Tool<Id, InputSchema, OutputSchema, Reply> {
  const named =
    typeof (definition as Partial<typeof definition> | undefined)?.id === 'string' && definition.id !== ''
  const owner = named ? `createTool("${definition.id}")` : 'createTool'
  checkOptionNames(owner, definition, OPTIONS)
  const fields: Fields = { ...definition }
  const { id } = definition
  if (!named) throw wrongOption(owner, 'id', 'a non-empty string', id)
  if (typeof fields.execute !== 'function') throw wrongOption(owner, 'execute', 'a function', fields.execute)
  serialOf(id, fields)
  approvalTestOf(id, fields)

  let call: DirectCall | undefined
  async function execute(args: unknown = {}, context?: object): Promise<unknown> {
    return (call ??= directCall(id, readPlainTool(id, fields)))(args, context)
  }
  // The function may itself come from `createTool`, and then validates what this tool passes on.
  const bare = fields.execute.bind(definition) as unknown
  fields.execute = bare
  return {
    ...fields,
    description: descriptionOf(id, fields) ?? '',
    execute: Object.assign(execute, { [BARE_EXECUTE]: bare }),
  } as unknown as Tool<Id, InputSchema, OutputSchema, Reply>
}

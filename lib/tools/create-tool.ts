import { newId } from '../base/ids.js'
import type { JsonSchema } from '../base/json-schema.js'
import { defaultLimits } from '../base/limits.js'
import { type Fields, namedError } from '../base/objects.js'
import { checkOptionNames, wrongOption } from '../base/options.js'
import { agentSchema, isAgentSchema } from './agent-schema.js'
import { approvalTestOf } from './approval-rule.js'
import { coreCheck } from './core-check.js'
import { CallRefusal } from './endings.js'
import { descriptionOf, effectsOf, serialOf } from './fields.js'
import { type CallScope, callScopeOf, type HostTool } from './host-tool.js'
import { labelsOf } from './labels.js'
import { BARE_EXECUTE, readPlainTool } from './plain.js'
import type { StandardSchema } from './schemas/standard-schema.js'
import type { DeepReadonly, SchemaInput, Tool, ToolContext, ToolDefinition, ToolSchema } from './types.js'
import { invalidArguments, invalidReply } from './validation.js'

const OPTIONS = [
  'id',
  'description',
  'inputSchema',
  'outputSchema',
  'execute',
  'readOnly',
  'idempotent',
  'identity',
  'undo',
  'labels',
  'serial',
  'concurrency',
  'rate',
  'group',
  'retry',
  'requireApproval',
  'needsApproval',
]

type DirectCall = (args: unknown, context: object | undefined) => Promise<unknown>

function checkOf(id: string, schema: JsonSchema | undefined): ReturnType<typeof coreCheck> | undefined {
  return schema === undefined ? undefined : coreCheck(id, schema)
}

function directScope(args: unknown, context: ToolContext, callId: string): CallScope {
  return {
    args,
    context,
    callId,
    caller: callScopeOf(context)?.caller ?? {},
    raw: false,
    maxReplyBytes: defaultLimits(0).maxToolResultBytes,
    warn() {},
    returned() {},
    whileAsking: (ask) => ask(),
  }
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
    const { callId } = (context.codeMode ??= { runId: newId(), callId: newId() })
    const reply = await tool.execute(await parse(args), directScope(args, context, callId))
    const problem = replyProblem?.(reply)
    if (problem !== undefined) throw invalidReply(id, problem)
    return reply
  }
}

/** Makes a tool, typed by its schemas, that also validates when it is called directly. */
export function createTool<
  const Id extends string,
  OutputSchema extends StandardSchema,
  // Without `const`, TypeScript widens a returned 'a' to string before it has read the schema's enum.
  const Reply extends DeepReadonly<SchemaInput<OutputSchema>>,
  InputSchema extends ToolSchema | undefined = undefined,
>(
  definition: ToolDefinition<Id, InputSchema, OutputSchema, Reply> & { outputSchema: OutputSchema },
): Tool<Id, InputSchema, OutputSchema>
/** Makes a tool, typed by its input schema and its function, that also validates when it is called directly. */
export function createTool<
  const Id extends string,
  Reply,
  InputSchema extends ToolSchema | undefined = undefined,
  OutputSchema extends ToolSchema | undefined = undefined,
>(
  definition: ToolDefinition<Id, InputSchema, OutputSchema, Reply> & {
    outputSchema?: OutputSchema extends StandardSchema ? never : unknown
  },
): Tool<Id, InputSchema, OutputSchema, Reply>
export function createTool(definition: ToolDefinition<string, unknown, unknown, unknown>): Tool {
  const given = definition as unknown as Fields | undefined
  const named = typeof given?.id === 'string' && given.id !== ''
  const owner = named ? `createTool("${definition.id}")` : 'createTool'
  // A spread of another tool brings its wrapped `execute` and its `parameters` along.
  const inherited = (given?.execute as Fields | undefined)?.[BARE_EXECUTE]
  const derived = isAgentSchema(given?.parameters)
  checkOptionNames(owner, definition, derived ? [...OPTIONS, 'parameters'] : OPTIONS)
  const fields: Fields = { ...definition }
  delete fields.parameters
  const { id } = definition
  if (!named) throw wrongOption(owner, 'id', 'a non-empty string', id)
  if (typeof fields.execute !== 'function') throw wrongOption(owner, 'execute', 'a function', fields.execute)
  labelsOf(owner, fields)
  serialOf(id, fields)
  effectsOf(id, fields)
  approvalTestOf(id, fields)

  const bare = (fields.execute = inherited ?? (fields.execute.bind(definition) as unknown))
  let read: HostTool | undefined
  let call: DirectCall | undefined
  const hostTool = (): HostTool => (read ??= readPlainTool(id, fields))
  async function execute(args: unknown = {}, context?: object): Promise<unknown> {
    return (call ??= directCall(id, hostTool()))(args, context)
  }
  return {
    ...fields,
    description: descriptionOf(id, fields) ?? '',
    execute: Object.assign(execute, { [BARE_EXECUTE]: bare }),
    // A Mastra agent that is given this tool prefers these to `inputSchema`, whose transforms it would run as well.
    ...(fields.inputSchema ? { parameters: agentSchema(() => hostTool().input) } : {}),
  } as unknown as Tool
}

// OpenAI Agents' function tools validate inside `invoke`, and turn failures into text for the model.
import type { JsonSchema } from '../../base/json-schema.js'
import { type Fields, isObject, messageOf, namedError } from '../../base/objects.js'
import { approvalTestOf } from '../../tools/approval-rule.js'
import { coreCheck } from '../../tools/core-check.js'
import { CallRefusal } from '../../tools/endings.js'
import type { CallScope, HostTool } from '../../tools/host-tool.js'
import { pauseEnding } from '../../tools/signals.js'
import { readReply } from '../../tools/reply.js'
import { readSchema } from '../../tools/schemas/read-schema.js'
import { invalidArguments } from '../../tools/validation.js'
import { type Guardrail, objectionOf } from './openai-agents-guardrails.js'

interface FunctionTool {
  name: string
  timeoutMs?: number
  /** Only `agent.asTool()` has it. */
  on?: unknown
  invoke(runContext: unknown, input: string, details: object): Promise<unknown>
  isEnabled?(runContext: unknown, agent: unknown): Promise<boolean>
  inputGuardrails?: Guardrail[]
  outputGuardrails?: Guardrail[]
}

const DEFAULT_FAILURE = 'An error occurred while running the tool. Please try again.'
const HIDDEN_CAUSE = 'The OpenAI Agents SDK hides the cause unless the tool has `errorFunction: null`'

/** Only then does the SDK validate anything. */
function isFromLibrary(schema: JsonSchema | undefined): boolean {
  return isObject(schema) && '$schema' in schema
}

function mayBeOmitted(schema: unknown): boolean {
  if (!isObject(schema)) return false
  const branches = Array.isArray(schema.anyOf) ? schema.anyOf : []
  return 'default' in schema || [schema.type].flat().includes('null') || branches.some(mayBeOmitted)
}

/** Strict mode lists every key as required, although the tool does without some. */
function withOptionalKeys(schema: JsonSchema, isOptional: (property: unknown) => boolean): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_key, node: unknown) => {
    if (!isObject(node) || !Array.isArray(node.required) || !isObject(node.properties)) return node
    const { properties } = node
    return { ...node, required: node.required.filter((key: string) => !isOptional(properties[key])) }
  }) as JsonSchema
}

/**
 * The SDK tells its own runner how far a call got by reading private symbols from `details`. Watching those reads
 * is the only way to tell a custom `errorFunction`'s text from a reply. They decide nothing but that.
 */
function watchedDetails(toolCall: object, signal: AbortSignal) {
  const seen = { entered: false, parsed: false, failed: false, refusedReply: false, signalRead: false }
  const watcher = new Proxy<Fields>(
    {},
    {
      get(target, key) {
        const name = typeof key === 'symbol' ? (key.description ?? '') : ''
        if (name.endsWith('TimeoutAlreadyEnforced')) seen.entered = true
        else if (name.endsWith('ParsedInputCallback')) seen.parsed = true
        else if (/InvalidOutputFailure/i.test(name)) seen.failed = seen.refusedReply = true
        else if (/IncludeSensitiveData/i.test(name)) seen.failed = true
        return target[key]
      },
    },
  )
  const details = {
    __proto__: watcher,
    toolCall,
    get signal() {
      seen.signalRead = true
      return signal
    },
  }
  return { seen, details }
}

/** The tool was left half-way, or is still running. */
function unsettled<Failure extends object>(failure: Failure): Failure {
  return Object.assign(failure, { unknownOutcome: true })
}

function runContextOf({ context }: CallScope): unknown {
  return context.runContext ?? { context: (context.context ?? context) as unknown }
}

export function readOpenAIAgentsTool(id: string, source: Fields): HostTool {
  const tool = { ...source } as unknown as FunctionTool
  const declared = readSchema(id, 'input', source.parameters)?.json ?? true
  const strict = source.strict === true
  const shown = strict ? withOptionalKeys(declared, mayBeOmitted) : declared
  // A library's schema may have lost its defaults, so only the SDK's parser knows which keys may be missing.
  const parsed = strict && isFromLibrary(declared)
  const output = readSchema(id, 'output', source.outputSchema)?.json
  const problemWith = coreCheck(id, shown)
  const ownRule = source.needsApproval as (runContext: unknown, input: unknown, callId: string) => unknown
  const approvalTest = approvalTestOf(id, {
    requireApproval: source.requireApproval,
    needsApproval:
      typeof ownRule === 'function'
        ? (input: unknown, scope: CallScope) => ownRule(runContextOf(scope), input, scope.callId)
        : ownRule,
  })

  async function admit(data: { context: unknown; agent: unknown }, scope: CallScope): Promise<void> {
    const enabled = (await tool.isEnabled?.(data.context, data.agent)) ?? true
    const objection = enabled
      ? await objectionOf('Input', tool.inputGuardrails, data, scope)
      : 'it is disabled for this run'
    if (objection === undefined) return
    throw new CallRefusal('denied', `${id} did not run: ${objection}`)
  }

  function refusal(args: unknown, cause: string): Error {
    return invalidArguments(id, problemWith(args) ?? cause)
  }

  async function invoke(
    scope: CallScope,
    runContext: unknown,
    toolCall: { arguments: string },
  ): Promise<unknown> {
    const { seen, details } = watchedDetails(toolCall, scope.context.abortSignal)
    let reply: unknown
    try {
      reply = await tool.invoke(runContext, toolCall.arguments, details)
    } catch (thrown) {
      if (!isObject(thrown)) throw thrown
      if (thrown.name === 'InvalidToolOutputError') scope.returned()
      if (thrown.name === 'ToolTimeoutError') throw unsettled(thrown)
      if (thrown.name !== 'InvalidToolInputError' || seen.parsed) throw thrown
      throw refusal(scope.args, messageOf(thrown.originalError ?? thrown))
    }
    // That is all that the SDK gives when the nested agent waits for approval.
    if (reply === '' && typeof tool.on === 'function')
      throw unsettled(pauseEnding(`The agent behind ${id} gave no answer, as when it pauses for approval`))
    if (seen.refusedReply) scope.returned()
    const text = typeof reply === 'string' ? reply : ''
    if (text === `Tool '${tool.name}' timed out after ${tool.timeoutMs}ms.`)
      throw unsettled(namedError('ToolTimeoutError', text))
    // The SDK looks at the signal when it handles a failure. Releases without that field never report parsing.
    if (text && seen.entered && seen.signalRead && !seen.parsed && 'customDataExtractor' in tool) {
      throw refusal(
        scope.args,
        text === DEFAULT_FAILURE ? `the arguments were refused. ${HIDDEN_CAUSE}` : text,
      )
    }
    if (text === DEFAULT_FAILURE) throw new Error(`${id} failed. ${HIDDEN_CAUSE}`)
    if (seen.failed || text.startsWith(DEFAULT_FAILURE)) throw new Error(text || JSON.stringify(reply))
    return reply
  }

  return {
    input: shown,
    output,
    checkedOutput: isFromLibrary(output) ? undefined : output,
    checkedInput: parsed ? withOptionalKeys(declared, () => true) : shown,
    hasOwnValidator: false,
    mayNeedApproval: false,
    async needsApproval(args, scope) {
      if (!(await approvalTest?.(args, scope))) return false
      const problem = parsed ? problemWith(args) : undefined
      if (problem !== undefined) throw invalidArguments(id, problem)
      return true
    },
    async execute(args, scope) {
      const { callId } = scope
      const toolCall = { type: 'function_call', callId, name: tool.name, arguments: JSON.stringify(args) }
      const data = { context: runContextOf(scope), agent: scope.context.agent as unknown, toolCall }
      await admit(data, scope)
      scope.context.abortSignal.throwIfAborted()
      const reply = await readReply(id, await invoke(scope, data.context, toolCall), scope)
      const objection = await objectionOf('Output', tool.outputGuardrails, { ...data, output: reply }, scope)
      if (objection === undefined) return reply
      throw namedError('GuardrailError', `${id} ran, but its reply is withheld: ${objection}`)
    },
  }
}

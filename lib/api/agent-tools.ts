// The two tools that the agent gets, as plain objects that need no framework.

import { nodeBuiltin } from '../base/node-builtin.js'
import { isObject, namedError } from '../base/objects.js'
import { executeForCaller } from '../adapters/execute.js'
import { suspendSchema } from '../adapters/mastra/code-tool.js'
import { MASTRA_TOOL } from '../sources/frameworks/mastra.js'
import { toModelOutput } from '../adapters/model-output.js'
import { TOOL_IDS } from '../adapters/shared/agent-tool.js'
import { DURABLE_RUNS, type DurableRuns } from '../run/types.js'
import { agentSchema } from '../tools/agent-schema.js'
import { coreCheck } from '../tools/core-check.js'
import type { AgentToolSchema } from '../tools/types.js'
import type { AnnotatedSearch } from './builtins.js'
import { programProblem } from './runner.js'
import type { CodeModeSearchTool, CodeModeTool } from './types.js'

const CODE_INPUT = {
  type: 'object',
  properties: {
    code: { type: 'string', description: 'The TypeScript program. End it with `return` and the answer.' },
  },
  required: ['code'],
  additionalProperties: false,
}

const DURABLE_CODE_INPUT = {
  ...CODE_INPUT,
  properties: {
    ...CODE_INPUT.properties,
    retryOf: {
      type: 'string',
      description: 'The `runId` of the failed run that this program mends. Its writes are not made again.',
    },
  },
}

/** The longest name that OpenAI takes. */
const MAX_ID_LENGTH = 64

const warnedIds = new Set<string>()

/** Once for a code tool, whichever of its names is at fault. */
function warnOfName(codeToolId: string, name: string): void {
  if ((/^[\w-]+$/.test(name) && name.length <= MAX_ID_LENGTH) || warnedIds.has(codeToolId)) return
  warnedIds.add(codeToolId)
  const message =
    `Model providers will refuse the tool name ${JSON.stringify(name)}. ` +
    `Choose an id for which it has only A-Z, a-z, 0-9, _ and -, and at most ${MAX_ID_LENGTH} of them`
  if (nodeBuiltin) process.emitWarning(message, 'CodeModeWarning')
  else console.warn(message)
}

/** A model in strict mode must send every key, and sends null for one that it leaves out. */
function withoutNull<Input>(input: Input, optionalKey: string): Input {
  if (!isObject(input) || input[optionalKey] !== null) return input
  return Object.fromEntries(Object.entries(input).filter(([key]) => key !== optionalKey)) as Input
}

/** Also a JSON Schema itself, for the versions of Mastra and TanStack AI that know no Standard Schema. */
function inputSchemaOf<Input>(
  json: object,
  problemWith: (input: unknown) => string | undefined,
): AgentToolSchema<Input> {
  const value = agentSchema<Input>(() => json, problemWith)['~standard']
  return Object.defineProperty(structuredClone(json), '~standard', { value }) as AgentToolSchema<Input>
}

export function codeTool(
  id: string,
  description: string,
  run: CodeModeTool['execute'],
  durable?: DurableRuns,
  toolIds: readonly string[] = [],
): CodeModeTool {
  warnOfName(id, id)
  const inputSchema = inputSchemaOf<{ code: string }>(durable ? DURABLE_CODE_INPUT : CODE_INPUT, (input) =>
    programProblem(withoutNull(input, 'retryOf')),
  )
  const execute: CodeModeTool['execute'] = (input, context) =>
    executeForCaller(run, durable, withoutNull(input, 'retryOf'), context)
  // With the first mark, Mastra passes its whole context.
  const marks = {
    [MASTRA_TOOL]: true,
    ...(durable && { [DURABLE_RUNS]: durable, [TOOL_IDS]: toolIds, suspendSchema }),
  }
  return { id, name: id, description, inputSchema, execute, toModelOutput, ...marks }
}

export function searchTool(codeToolId: string, search: AnnotatedSearch): CodeModeSearchTool {
  const id = `${codeToolId}_search`
  warnOfName(codeToolId, id)
  const check = coreCheck(id, search.input)
  const problemWith = (input: unknown): string | undefined => check(withoutNull(input, 'limit'))
  return {
    id,
    name: id,
    description: `Finds the functions that a program for ${codeToolId} can call, and gives their TypeScript signatures.`,
    inputSchema: inputSchemaOf(search.input as object, problemWith),
    execute(input, context) {
      const problem = problemWith(input)
      if (problem !== undefined) return Promise.reject(namedError('ValidationError', `${id}: ${problem}`))
      return search.run(withoutNull(input, 'limit'), isObject(context) ? context : undefined)
    },
    ...{ [MASTRA_TOOL]: true },
  }
}

// The two tools that the agent gets, as plain objects that need no framework.

import { type Fields, isObject, namedError } from '../base/objects.js'
import { MASTRA_TOOL } from '../frameworks/mastra-tool.js'
import { tanStackOutput, toModelOutput } from '../frameworks/model-output.js'
import type { SearchBuiltin } from '../prompt/search/index.js'
import { DURABLE_RUNS, type DurableRuns } from '../run/types.js'
import { agentSchema } from '../tools/agent-schema.js'
import { coreCheck } from '../tools/core-check.js'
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

type Execute = CodeModeTool['execute']

/** A model in strict mode must send every key, and sends null for none. */
function withoutNullRetry(input: Parameters<Execute>[0]): typeof input {
  if (!isObject(input) || (input as Fields).retryOf !== null) return input
  return { ...input, ...({ retryOf: undefined } as object) }
}

export function codeTool(id: string, description: string, run: Execute, durable?: DurableRuns): CodeModeTool {
  const inputSchema = agentSchema<{ code: string }>(
    () => (durable ? DURABLE_CODE_INPUT : CODE_INPUT),
    (input) => programProblem(withoutNullRetry(input as { code: string })),
  )
  const execute: Execute = (input, context) => {
    const running = run(withoutNullRetry(input), context)
    return isObject(context) && context.emitCustomEvent ? running.then(tanStackOutput) : running
  }
  // With the first mark, Mastra passes its whole context.
  const marks = { [MASTRA_TOOL]: true, ...(durable && { [DURABLE_RUNS]: durable }) }
  return { id, name: id, description, inputSchema, execute, toModelOutput, ...marks }
}

export function searchTool(codeToolId: string, search: SearchBuiltin): CodeModeSearchTool {
  const id = `${codeToolId}_search`
  const problemWith = coreCheck(id, search.input)
  return {
    id,
    name: id,
    description: `Finds the functions that a program for ${codeToolId} can call, and gives their TypeScript signatures.`,
    inputSchema: agentSchema(() => search.input, problemWith),
    execute(input) {
      const problem = problemWith(input)
      if (problem !== undefined) return Promise.reject(namedError('ValidationError', `${id}: ${problem}`))
      return search.run(input)
    },
    ...{ [MASTRA_TOOL]: true },
  }
}

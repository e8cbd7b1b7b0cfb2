// The two tools that the agent gets, as plain objects that need no framework.

import { isObject, namedError } from '../base/objects.js'
import { MASTRA_TOOL } from '../frameworks/mastra-tool.js'
import { tanStackOutput, toModelOutput } from '../frameworks/model-output.js'
import type { SearchBuiltin } from '../prompt/search/index.js'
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

export function codeTool(id: string, description: string, run: CodeModeTool['execute']): CodeModeTool {
  const inputSchema = agentSchema<{ code: string }>(() => CODE_INPUT, programProblem)
  const execute: CodeModeTool['execute'] = (input, context) =>
    isObject(context) && context.emitCustomEvent
      ? run(input, context).then(tanStackOutput)
      : run(input, context)
  // With the mark, Mastra passes its whole context.
  return { id, name: id, description, inputSchema, execute, toModelOutput, ...{ [MASTRA_TOOL]: true } }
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

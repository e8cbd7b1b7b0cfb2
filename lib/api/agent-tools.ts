// The two tools that the agent gets, as plain objects that need no framework.

import { type Fields, namedError } from '../base/objects.js'
import { warnHost } from '../base/warn-host.js'
import { execute } from '../adapters/execute.js'
import { suspendSchema } from '../adapters/mastra/code-tool.js'
import { MASTRA_TOOL } from '../sources/frameworks/mastra.js'
import { toModelOutput } from '../adapters/model-output.js'
import { DELIVERIES, type Delivery, ENTRY, type Entry } from '../adapters/shared/entry.js'
import { agentSchema } from '../tools/agent-schema.js'
import { coreCheck } from '../tools/core-check.js'
import type { AgentToolSchema } from '../tools/types.js'
import type { AnnotatedSearch } from './builtins.js'
import { CODE_INPUT, inputProblem, withoutNulls } from './code-input.js'
import { callerContext } from './context.js'
import type { Toolset } from './toolset.js'
import type { Toolsets } from './toolsets.js'
import type { CodeModeSearchTool, CodeModeTool } from './types.js'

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
  warnHost(message)
}

/** Also a JSON Schema itself, for the versions of Mastra and TanStack AI that know no Standard Schema. */
function inputSchemaOf<Input>(
  json: object,
  problemWith: (input: unknown) => string | undefined,
): AgentToolSchema<Input> {
  const value = agentSchema<Input>(() => json, problemWith)['~standard']
  return Object.defineProperty(structuredClone(json), '~standard', { value }) as AgentToolSchema<Input>
}

const deliveries = new WeakMap<object, Delivery>()

function deliveryOf(input: object, context: object | undefined): Delivery | undefined {
  return deliveries.get(context!) ?? deliveries.get(input)
}

export function codeTool(id: string, description: string, entry: Entry): CodeModeTool {
  warnOfName(id, id)
  return {
    id,
    name: id,
    description,
    inputSchema: inputSchemaOf(CODE_INPUT, (input) => inputProblem(withoutNulls(input, 'code'))),
    execute(this: Fields | undefined, input, context) {
      return execute(this ?? {}, entry, withoutNulls(input, 'code'), context, deliveryOf(input, context))
    },
    toModelOutput,
    // With the first mark, Mastra passes its whole context.
    ...{
      [MASTRA_TOOL]: true,
      [ENTRY]: entry,
      [DELIVERIES]: deliveries,
      ...(entry.stored && { suspendSchema }),
    },
  }
}

function searchOf({ builtins }: Toolset): AnnotatedSearch {
  return builtins.find(({ name }) => name === 'searchTools')!
}

export function searchTool(codeToolId: string, toolsets: Toolsets, entry: Entry): CodeModeSearchTool {
  const search = searchOf(toolsets.common)
  const id = `${codeToolId}_search`
  warnOfName(codeToolId, id)
  const check = coreCheck(id, search.input)
  const problemWith = (input: unknown): string | undefined => check(withoutNulls(input, 'query'))
  function conversationOf(input: object, context: object | undefined): string | undefined {
    try {
      return entry.callerOf(context, deliveryOf(input, context)).conversation
    } catch {
      return undefined // A search may come without the context that the host's function counts on.
    }
  }
  return {
    id,
    name: id,
    description: `Finds the functions that a program for ${codeToolId} can call, and gives their TypeScript signatures.`,
    inputSchema: inputSchemaOf(search.input as object, problemWith),
    async execute(input, context) {
      const problem = problemWith(input)
      if (problem !== undefined) throw namedError('ValidationError', `${id}: ${problem}`)
      const toolset = await toolsets.of(callerContext(context))
      return searchOf(toolset).run(withoutNulls(input, 'query'), conversationOf(input, context))
    },
    ...{ [MASTRA_TOOL]: true, [DELIVERIES]: deliveries },
  }
}

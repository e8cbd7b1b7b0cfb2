// What an MCP client is told about the tools.
import type { CodeModeSearchTool, CodeModeTool } from '../shared/code-mode.js'
import type { Offer } from './offer.js'

export interface Descriptor {
  name: string
  description: string
  inputSchema: { type: 'object' }
  annotations?: { readOnlyHint: boolean }
}

export const SERVER_INSTRUCTIONS =
  'This server runs TypeScript programs that call many tools in one step. ' +
  "The code tool's description says how to write them and which tools they can call. " +
  'In a program, `searchTools(query)` finds tools and `describeTools(names)` gives their signatures.'

/** With the rest of the lead, this stays well within the 2,048 characters that Claude Code shows. */
const MAX_NAME_LIST = 700
const MAX_NOTICE = 400

/** Enough to work with for a model that is shown nothing after it. */
function leadOf({ entry: { isForeign }, notice }: Offer, names: readonly string[]): string {
  const limit = Math.max(names.length, 1)
  const [search, describe, listAll] = isForeign
    ? [
        'external_searchTools({ query: "what you want to do" })',
        'external_describeTools({ names: ["external_…"] })',
        `external_searchTools({ query: "", limit: ${limit} })`,
      ]
    : [
        'searchTools("what you want to do")',
        'describeTools(["external_…"])',
        `searchTools("", { limit: ${limit} })`,
      ]
  const list = names.join(', ')
  return [
    `Runs a TypeScript program, given as \`code\`, that can call ${names.length} ${names.length === 1 ? 'tool' : 'tools'} as async ` +
      '`external_…` functions with one object argument. Use top-level `await`, and `return` the answer. ' +
      "A call gives the tool's data, and throws if it fails. " +
      "Where you cannot see a tool's signature, never guess it. Run one of these:",
    `- \`return ${search}\` gives the best matches, with signatures.`,
    `- \`return ${describe}\` gives signatures by name.`,
    `- \`return (await ${listAll}).map((tool) => tool.name)\` lists every tool.`,
    list && list.length <= MAX_NAME_LIST && `The tools are: ${list}.`,
    notice?.slice(0, MAX_NOTICE),
  ]
    .filter(Boolean)
    .join('\n')
}

function descriptorOf(
  { id, inputSchema }: CodeModeTool | CodeModeSearchTool,
  description: string,
): Descriptor {
  return {
    name: id,
    description,
    inputSchema: inputSchema['~standard'].jsonSchema.input() as { type: 'object' },
  }
}

export function outcomeToolName({ mode }: Offer): string {
  return `${mode.tool.id}_outcome`
}

/** The instructions go in the description: many clients ignore a server's, and those cannot change. */
export async function descriptorsOf(offer: Offer, context: object): Promise<Descriptor[]> {
  const { mode, entry } = offer
  const { tool, searchTool } = mode
  const own = await entry.toolsOf(context)
  // The application may have put instructions of its own in a copy of the code mode.
  const instructions = entry.toolsVary ? own.instructions() : mode.instructions
  const descriptors = [descriptorOf(tool, `${leadOf(offer, own.names)}\n\n${instructions}`)]
  const annotations = { readOnlyHint: true }
  if (searchTool) descriptors.push({ ...descriptorOf(searchTool, searchTool.description), annotations })
  if (offer.pausing) {
    const inputSchema = {
      type: 'object' as const,
      properties: { runId: { type: 'string' } },
      required: ['runId'],
    }
    const description = `Gives the outcome of a run of ${tool.id} that was paused, once a person has decided its calls${entry.stored?.jobs ? ', or that answered Running' : ''}.`
    descriptors.push({ name: outcomeToolName(offer), description, inputSchema, annotations })
  }
  return [...descriptors, ...(offer.direct ?? []).map(({ descriptor }) => descriptor)]
}

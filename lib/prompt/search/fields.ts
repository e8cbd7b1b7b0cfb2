// The text of a tool that is searched, by how much it says about the tool.
import { entriesOf, forEachSubschema, isSchemaObject, listOf } from '../../base/schema-document.js'
import type { ShownTool } from '../declarations/shown-tool.js'
import { mapInSlices } from './slices.js'

export type SearchedText = Record<'name' | 'summary' | 'details' | 'parameters' | 'parameterNotes', string>

const MAX_SUBSCHEMAS = 200
/** A tool is indexed in one step, which must stay short. */
const MAX_FIELD_LENGTH = 20_000
/** A line that so many descriptions share, such as a list of error codes, says nothing about any of them. */
const BOILERPLATE_USES = 8

function parametersOf({ input }: ShownTool): Pick<SearchedText, 'parameters' | 'parameterNotes'> {
  const names: string[] = []
  const notes: string[] = []
  const schemas = new Set(isSchemaObject(input) ? [input] : [])
  for (const schema of schemas) {
    for (const [name] of entriesOf(schema.properties)) names.push(name)
    for (const value of listOf(schema.enum)) if (typeof value === 'string') names.push(value)
    if (typeof schema.description === 'string') notes.push(schema.description)
    // Servers often attach one set of definitions to all their tools, where it tells none apart.
    if (schemas.size < MAX_SUBSCHEMAS) {
      forEachSubschema({ ...schema, $defs: null, definitions: null }, (child) => schemas.add(child))
    }
  }
  return {
    parameters: names.join(' ').slice(0, MAX_FIELD_LENGTH),
    parameterNotes: notes.join(' ').slice(0, MAX_FIELD_LENGTH),
  }
}

export async function fieldsOf(tools: readonly ShownTool[]): Promise<SearchedText[]> {
  // By summary, so that a tool that is offered once per account keeps its details.
  const usersByLine = new Map<string, Set<string>>()
  const descriptions = await mapInSlices(tools, (tool) => {
    const description = tool.description?.trim().slice(0, MAX_FIELD_LENGTH) ?? ''
    const summary = description.slice(0, description.search(/\.\s|\n|$/))
    const lines = description.slice(summary.length).split('\n')
    for (const line of lines) usersByLine.set(line, (usersByLine.get(line) ?? new Set<string>()).add(summary))
    return { tool, summary, lines }
  })
  return mapInSlices(descriptions, ({ tool, summary, lines }) => ({
    name: tool.id,
    summary,
    details: lines.filter((line) => usersByLine.get(line)!.size < BOILERPLATE_USES).join('\n'),
    ...parametersOf(tool),
  }))
}

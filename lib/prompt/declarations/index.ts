// The tools as TypeScript declarations.
import { docComment } from './comments.js'
import { SchemaDocument } from '../../base/schema-document.js'
import { NamedTypes } from './named-types.js'
import { acceptsEmptyObject, schemaType } from './schema-type.js'
import type { ShownTool } from './shown-tool.js'

/** At the end of the line, where they cost least. */
function marksOf({ isWrite, isSerial }: ShownTool): string {
  const marks = [isWrite && 'writes', isSerial && 'one at a time'].filter(Boolean)
  return marks.length > 0 ? ` // ${marks.join(', ')}` : ''
}

function declareFunction(tool: ShownTool, namedTypes: NamedTypes): string {
  const inputDocument = new SchemaDocument(tool.input ?? true)
  const input = schemaType(inputDocument, `${tool.id} input`, namedTypes)
  const output = schemaType(new SchemaDocument(tool.output ?? true), `${tool.id} output`, namedTypes)
  const notes = [
    tool.description?.trim(),
    tool.mayNeedApproval && "@remarks May need a person's approval.",
    tool.rate && `@remarks At most ${tool.rate.calls} calls per ${tool.rate.perMs} ms; the rest wait.`,
    input.notes.length > 0 && `@param input ${input.notes.join(' ')}`,
    output.notes.length > 0 && `@returns ${output.notes.join(' ')}`,
  ].filter(Boolean)
  const comment = docComment(notes.length > 0 ? [notes.join('\n')] : [], '\n')
  const parameter = `input${acceptsEmptyObject(inputDocument) ? '?' : ''}: ${input.text}`
  return `${comment}declare function ${tool.name}(${parameter}): Promise<${output.text}>;${marksOf(tool)}`
}

const ALL_METHOD = `  /** All pages of an HTTP GET, with their lists joined. */
  all<A extends unknown[], R>(this: (...input: A) => R, ...input: A): R;
`

/** Said once for all functions: a line for each would double the declarations of small tools. */
function declareRaw(tools: readonly ShownTool[]): string[] {
  const types = new Set(tools.flatMap((tool) => tool.rawType ?? []))
  if (types.size === 0) return []
  const method = `raw<A extends unknown[]>(this: (...input: A) => unknown, ...input: A): Promise<${[...types].join(' & ')}>`
  const all = tools.some((tool) => tool.isPaged) ? ALL_METHOD : ''
  return [`interface Function {\n  /** An MCP or HTTP tool's whole reply. */\n  ${method};\n${all}}`]
}

/** The function gives a comment with a tool's `serverInstructions` the first time that it meets them. */
export function serverNotes(): (tool: ShownTool) => string {
  const shown = new Set<string>()
  return ({ serverInstructions: text }) => {
    if (!text || shown.has(text)) return ''
    shown.add(text)
    return docComment([text], '\n\n')
  }
}

/** The text of a `.d.ts` file: the named types that the tools use, each once, then a function per tool. */
export function renderDeclarations(tools: readonly ShownTool[]): string {
  const namedTypes = new NamedTypes()
  const noteFor = serverNotes()
  const functions = tools.map((tool) => noteFor(tool) + declareFunction(tool, namedTypes))
  return [...namedTypes.print(functions), ...declareRaw(tools)].join('\n\n')
}

/** One tool's declaration and the named types that it uses, without its description. */
export function renderSignature(tool: ShownTool): string {
  const namedTypes = new NamedTypes()
  return namedTypes.print([declareFunction({ ...tool, description: undefined }, namedTypes)]).join('\n\n')
}

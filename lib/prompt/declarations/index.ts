// The tools as TypeScript declarations.
import { docComment } from './comments.js'
import { SchemaDocument } from './document.js'
import { NamedTypes } from './named-types.js'
import { acceptsEmptyObject, schemaType } from './schema-type.js'
import type { ShownTool } from './shown-tool.js'

function declareFunction(tool: ShownTool, namedTypes: NamedTypes): string {
  const inputDocument = new SchemaDocument(tool.input ?? true)
  const input = schemaType(inputDocument, `${tool.id} input`, namedTypes)
  const output = schemaType(new SchemaDocument(tool.output ?? true), `${tool.id} output`, namedTypes)
  const notes = [
    tool.description?.trim(),
    tool.mayNeedApproval && "@remarks May need a person's approval.",
    input.notes.length > 0 && `@param input ${input.notes.join(' ')}`,
    output.notes.length > 0 && `@returns ${output.notes.join(' ')}`,
  ].filter(Boolean)
  const comment = docComment(notes.length > 0 ? [notes.join('\n')] : [], '\n')
  const parameter = `input${acceptsEmptyObject(inputDocument) ? '?' : ''}: ${input.text}`
  return `${comment}declare function ${tool.name}(${parameter}): Promise<${output.text}>;`
}

/** The text of a `.d.ts` file: the named types that the tools use, each once, then a function per tool. */
export function renderDeclarations(tools: readonly ShownTool[]): string {
  const namedTypes = new NamedTypes()
  return namedTypes.print(tools.map((tool) => declareFunction(tool, namedTypes))).join('\n\n')
}

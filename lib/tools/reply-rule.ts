// The one rule for every tool's reply, whatever its source: text that holds a JSON object or array arrives parsed,
// unless the output schema says string or the program called `raw`.
import type { JsonSchema } from '../base/json-schema.js'
import { andThen } from '../base/objects.js'
import { isSchemaObject, kindsOf, listOf, SchemaDocument } from '../base/schema-document.js'
import type { CallScope, HostTool } from './host-tool.js'
import { parseExactJson, withoutNonFinite } from './lenient/exact-json.js'

/** The object or array that the text holds, else the text. `warn` gets what follows "A reply of the tool". */
export function dataOfText(text: string, warn?: (problem: string) => void): unknown {
  const json = text.trim()
  if (!json.startsWith('{') && !json.startsWith('[')) return text
  try {
    return parseExactJson(json)
  } catch {
    // Perhaps written by Python.
  }
  try {
    const data = parseExactJson(withoutNonFinite(json))
    warn?.('has NaN or Infinity in its JSON, which arrived as null')
    return data
  } catch {
    if (/^(?:\[\s*)?\{\s*["']/.test(json)) warn?.('starts like JSON but is not, so it arrived as a string')
    return text
  }
}

/** Text past the limit is left as it is, to be refused unread. */
export function dataOfReply(id: string, reply: unknown, scope?: CallScope): unknown {
  if (typeof reply !== 'string' || reply.length > (scope?.maxReplyBytes ?? Infinity)) return reply
  return dataOfText(reply, (problem) => scope?.warn(`A reply of ${id} ${problem}.`))
}

/** Whether the schema names strings among its kinds. One that allows anything does not. */
function saysString(schema: JsonSchema | undefined): boolean {
  if (!isSchemaObject(schema)) return false
  const document = new SchemaDocument(schema)
  const parts = new Set([schema])
  for (const part of parts) {
    if (kindsOf(part).includes('string')) return true
    if ([part.const, ...listOf(part.enum)].some((value) => typeof value === 'string')) return true
    const members = [part.anyOf, part.oneOf, part.allOf].flatMap(listOf)
    for (const member of [...members, document.targetOf(part)?.schema])
      if (isSchemaObject(member)) parts.add(member)
  }
  return false
}

/**
 * Whether `raw` may give this tool's text past its output schema. A schema that says anything may be there to keep
 * fields from the model, so `raw` is then the function itself.
 */
export function allowsAnyReply({ output = true }: HostTool): boolean {
  if (!isSchemaObject(output)) return output === true
  return Object.keys(output).every((keyword) => /^(\$schema|title|description)$/.test(keyword))
}

export function withReplyRule(id: string, tool: HostTool): HostTool {
  if (saysString(tool.output)) return tool
  return {
    ...tool,
    execute(input, scope) {
      const reply = tool.execute(input, scope)
      return scope.raw ? reply : andThen(reply, (whole) => dataOfReply(id, whole, scope))
    },
  }
}

import { type Fields, isObject } from '../../base/objects.js'
import { wrongOption } from '../../base/options.js'
import { isAgentSchema } from '../../tools/agent-schema.js'
import type { AgentTool } from '../../tools/types.js'

/** Throws unless `tool` is a code mode's `tool` or `searchTool`. Gives its input's JSON Schema. */
export function parametersOf(owner: string, tool: AgentTool<unknown, unknown>): Record<string, unknown> {
  if (isObject(tool) && isAgentSchema(tool.inputSchema))
    return tool.inputSchema['~standard'].jsonSchema.input()
  throw wrongOption(owner, 'the argument', 'the `tool` or `searchTool` that createCodeMode returns', tool)
}

/** For a model in strict mode, which must send every key, and sends null for one that it leaves out. */
export function strictSchema(schema: Fields): Fields & { required: string[] } {
  const required = schema.required as string[]
  const properties = Object.entries(schema.properties as Record<string, Fields>).map(
    ([key, property]) =>
      [key, required.includes(key) ? property : { ...property, type: [property.type, 'null'] }] as const,
  )
  return { ...schema, properties: Object.fromEntries(properties), required: properties.map(([key]) => key) }
}

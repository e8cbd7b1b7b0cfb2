import { type Fields, isObject } from '../../base/objects.js'
import { wrongOption } from '../../base/options.js'
import { DURABLE_RUNS, type DurableRuns } from '../../run/types.js'
import { isAgentSchema } from '../../tools/agent-schema.js'
import type { AgentTool } from '../../tools/types.js'

/** Throws unless `tool` is a code mode's `tool` or `searchTool`. Gives its input's JSON Schema. */
export function parametersOf(owner: string, tool: AgentTool<unknown, unknown>): Record<string, unknown> {
  if (isObject(tool) && isAgentSchema(tool.inputSchema))
    return tool.inputSchema['~standard'].jsonSchema.input()
  throw wrongOption(owner, 'the argument', 'the `tool` or `searchTool` that createCodeMode returns', tool)
}

/** On a code tool: the ids of the tools that its programs can call. */
export const TOOL_IDS: unique symbol = Symbol.for('codemode-isolate.tool-ids')

/** Undefined unless `tool` is the code tool of a code mode with a store. */
export function durableOf(tool: object): DurableRuns | undefined {
  return (tool as { [DURABLE_RUNS]?: DurableRuns })[DURABLE_RUNS]
}

/** The same schema, in which a key that may be left out may also be null, as a model in strict mode sends it. */
export function withNullableKeys(schema: Fields): Fields {
  const required = schema.required as string[]
  const properties = Object.entries(schema.properties as Record<string, Fields>).map(([key, property]) => [
    key,
    required.includes(key) ? property : { ...property, type: [property.type, 'null'] },
  ])
  return { ...schema, properties: Object.fromEntries(properties) }
}

import type { AgentTool } from '../code-mode/types.js'
import { wrongOption } from '../options.js'
import { isObject } from '../tools/values.js'

/** Throws unless `tool` is a code mode's `tool` or `searchTool`. Gives its input's JSON Schema. */
export function parametersOf(owner: string, tool: AgentTool<unknown, unknown>): Record<string, unknown> {
  const standard = isObject(tool) && isObject(tool.inputSchema) ? tool.inputSchema['~standard'] : undefined
  if (standard?.vendor === 'codemode-isolate') return standard.jsonSchema.input()
  throw wrongOption(owner, 'the argument', 'the `tool` or `searchTool` that createCodeMode returns', tool)
}

import type { JsonSchema } from '../../base/json-schema.js'

/** A tool as the model is told of it. */
export interface ShownTool {
  id: string
  /** Of its function in the program. */
  name: string
  description?: string
  input?: JsonSchema
  output?: JsonSchema
  /** Its replies are unwrapped from an MCP envelope, by a rule that the instructions state. */
  fromMcp?: boolean
  /** Some or all of its calls wait for a person's approval. */
  mayNeedApproval?: boolean
}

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
  /** The TypeScript type of what its function's `raw` gives, if it has one. */
  rawType?: string
  /** Its function has `all`. */
  isPaged?: boolean
  /** Its MCP server's own, which all that server's tools share. */
  serverInstructions?: string
  /** How many of its calls may start in any `perMs` milliseconds. */
  rate?: { calls: number; perMs: number }
  /** Some or all of its calls wait for a person's approval. */
  mayNeedApproval?: boolean
  /** The ledger guards its calls. */
  isWrite?: boolean
  /** Its calls run one at a time. */
  isSerial?: boolean
}

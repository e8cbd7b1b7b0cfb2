// What the model is told, as the declarations, the instructions and the search take it.
import type { Limits } from './limits.js'
import type { TransportTraits } from './transports/contract.js'

export type JsonSchema = boolean | Record<string, unknown>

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

export interface InstructionsInput {
  /** Of the code tool. The search tool's is `<id>_search`. */
  id: string
  tools: readonly ShownTool[]
  discovery: 'inline' | 'search'
  timeout: number
  limits: Limits
  /** Absent for someone else's transport, of which nothing is known. */
  traits?: TransportTraits
  /** The program runs in a `LocalSandbox`, which isolates nothing. */
  unisolated: boolean
}

// The public types of a policy.
import type { ToolContext } from '../tools/types.js'

/** What a tool's input is, only its own schema knows. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Input = any

export interface PolicyWrite {
  tool: string
  args: Input
}

export interface PolicyRequest {
  /** The tool's id. */
  tool: string
  /** After validation: what the tool will get. */
  args: Input
  /** The call counts as a write. */
  write: boolean
  context: ToolContext
  /** The labels of all replies that the conversation has had, sorted. */
  seen: string[]
  /** For the JSON pointer of each string in the program's arguments, the tools whose replies in this run held it. */
  origins: Record<string, string[]>
  /** This run's earlier writes, also those that were just allowed and have yet to start. */
  writes: PolicyWrite[]
}

export type PolicyAnswer = 'allow' | 'ask' | 'deny' | { deny: string }

export type Policy = (request: PolicyRequest) => PolicyAnswer | Promise<PolicyAnswer>

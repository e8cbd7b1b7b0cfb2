// A tool of any framework, in the one shape that a code mode runs.
import type { JsonSchema } from '../shown.js'
import type { ToolContext } from './types.js'
import type { Check } from './validation.js'

/** What a tool may know of the call that it serves. */
export interface CallScope {
  /** As the program sent them. */
  readonly args: unknown
  readonly context: ToolContext
  /** Unique, for frameworks that want one. Made on first touch. */
  readonly callId: string
}

export interface HostTool {
  /** What the model is shown. */
  input?: JsonSchema
  output?: JsonSchema
  /** What the core checks. */
  checkedInput?: JsonSchema
  checkedOutput?: JsonSchema
  /** The core's complaint about arguments counts only if `parse` or `execute` refuses them too. */
  hasOwnValidator: boolean
  /** For the instructions. `needsApproval` decides. */
  mayNeedApproval: boolean
  /** Turns arguments into input, or a promise of it. Throws a `CallRefusal`. */
  parse?: Check
  needsApproval?(input: unknown, scope: CallScope): boolean | Promise<boolean>
  /** Gives the reply, or a promise of it. */
  execute(input: unknown, scope: CallScope): unknown
}

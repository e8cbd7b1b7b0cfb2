// A tool of any framework, in the one shape that a code mode runs.
import type { JsonSchema } from '../base/json-schema.js'
import type { Fields } from '../base/objects.js'
import type { ToolContext } from './types.js'
import type { ValueCheck } from './validation.js'

/** How a call reaches the adapter through which its run was started. */
export interface CallerChannels {
  /** Hears what a tool threw to pause or stop the agent. The adapter throws it again where that is safe. */
  onSignal?: (signal: Fields) => void
  /** Of a run that serves an MCP request. */
  mcpClient?: object
}

/** For the builtins that keep data from one run for another. */
export interface CallLabels {
  /** Those of the replies that the run has had. */
  ofRun: readonly string[]
  ofConversation(): Promise<readonly string[]>
  /** The call's reply carries these. */
  add(labels: readonly string[]): void
}

/** What a tool may know of the call that it serves. */
export interface CallScope {
  /** As the program sent them. */
  readonly args: unknown
  readonly context: ToolContext
  readonly caller: CallerChannels
  /** Unique, and the same when a resume or a retry repeats the call. */
  readonly callId: string
  readonly conversation?: string
  /** The program called the function's `raw`, and wants the reply untouched. */
  readonly raw: boolean
  /** The most that the reply may have, as JSON. */
  readonly maxReplyBytes: number
  /** Only in a run. */
  readonly labels?: CallLabels
  /** Adds a warning to the outcome. */
  warn(warning: string): void
  /** In a run. A warning that a later call may replace, or withdraw with `undefined`, by its `key`. */
  warnAtEnd?(key: string, warning: string | undefined): void
  /** The tool has returned, so its effect stands even if reading or checking the reply then throws. */
  returned(): void
  /** The wait for a person does not count towards the timeout. */
  whileAsking<Answer>(ask: () => Promise<Answer>): Promise<Answer>
}

/** On a context's `codeMode`, for the tools that this package makes. */
export const CALL_SCOPE: unique symbol = Symbol.for('codemode-isolate.call')

/** Undefined when the tool is called outside a run. */
export function callScopeOf(context: { codeMode?: unknown } | undefined): CallScope | undefined {
  return (context?.codeMode as { [CALL_SCOPE]?: CallScope } | undefined)?.[CALL_SCOPE]
}

/** Marks a tool whose function has `raw`. The value is the TypeScript type of what that gives. */
export const RAW_REPLY: unique symbol = Symbol.for('codemode-isolate.raw')

/** Marks a tool whose function has `all`: see lib/base/pages.ts. */
export const PAGED: unique symbol = Symbol.for('codemode-isolate.paged')

/** On an `execute`: an `OwnInputCheck`. */
export const INPUT_CHECK: unique symbol = Symbol.for('codemode-isolate.input-check')

/** Checks what a schema cannot say, before anyone is asked to approve the call. */
export interface OwnInputCheck {
  check: ValueCheck
  /** Required keys whose absence the core leaves to `check`, which can say what was given in their place. */
  reportsMissing: string[]
}

/** Marks a tool whose schemas are someone else's: a reply that breaks its schema arrives, with a warning. */
export const LENIENT: unique symbol = Symbol.for('codemode-isolate.lenient')

export interface HostTool {
  /** What the model is shown. */
  input?: JsonSchema
  output?: JsonSchema
  /** What the core checks. */
  checkedInput?: JsonSchema
  checkedOutput?: JsonSchema
  /** The core's complaint about arguments counts only if `parse` or `execute` refuses them too. */
  hasOwnValidator: boolean
  /** What its framework says of it. The tool's own `readOnly` and `idempotent` come first. */
  hints?: { readOnly?: boolean; idempotent?: boolean }
  /** For the instructions. `needsApproval` decides. */
  mayNeedApproval: boolean
  /** Turns arguments into input, or a promise of it. Throws a `CallRefusal`. */
  parse?: ValueCheck
  needsApproval?(input: unknown, scope: CallScope): boolean | Promise<boolean>
  /** Gives the reply, or a promise of it. */
  execute(input: unknown, scope: CallScope): unknown
}

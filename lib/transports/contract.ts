// Mastra's transport contract, and what our transports take beyond it.
import type { CodeModeLimits, Limits } from '../base/limits.js'
import type { CodeModeOutcome, CodeModeTrace } from '../base/outcome.js'
import type { TransportTraits } from '../base/traits.js'
import type { Catalog } from '../core/catalog.js'

export interface TransportRunOptions {
  /** The raw TypeScript. */
  program: string
  toolIds: readonly string[]
  dispatch(toolId: string, args: unknown): Promise<unknown>
  timeout: number
  sandbox?: unknown
  abortSignal?: AbortSignal
  onExternalCall?(toolId: string, args: unknown): void
  onExternalResult?(toolId: string, durationMs: number, error?: Error): void
  maxLogLines?: number
  maxLogBytes?: number
  limits?: CodeModeLimits
  /** @internal Replaces `toolIds` and `dispatch`. */
  plan?: RunPlan
}

export interface CodeModeTransport {
  readonly requiresSandbox?: boolean
  run(options: TransportRunOptions): Promise<Omit<CodeModeOutcome, 'logs'> & { logs?: string[] }>
  /** @internal Only our transports have them, and only those get a `plan`. */
  readonly traits?: TransportTraits
  /** @internal `run` is about to be called. Waking a thread takes as long as getting there. */
  readonly alertEngine?: () => void
}

/** @internal */
export interface RunPlan {
  /** With every default filled in. While the options still hold this very object, it needs no copying. */
  readonly limits?: Limits
  catalog: Catalog
  /**
   * Runs a call that the core let through, in the async context of `run`. Returns the reply or a promise of
   * it. A thrown `CallRefusal` means that the tool did not run; anything else is the tool's own error.
   */
  invoke(call: ToolCall): unknown
  /** The core refused a call, which was then never invoked, or the reply to one. */
  onRefused?(id: number, toolId: string, error: Error): void
  onLog?(entry: string): void
  /** Called before the outcome is delivered. */
  onTrace?(trace: Omit<CodeModeTrace, 'runId'>): void
}

/** @internal */
export interface ToolCall {
  id: number
  /** In `Catalog.tools`. */
  toolIndex: number
  args: unknown
  run: RunControl
}

/** @internal */
export interface RunControl {
  /** Fires when the run ends early. Made on first touch. */
  readonly signal: AbortSignal
  readonly ended: boolean
  /** Stops the timeout until `decision` settles. */
  whilePaused<T>(decision: () => T | Promise<T>): Promise<T>
}

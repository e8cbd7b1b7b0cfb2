// Mastra's transport contract.
import type { CodeModeLimits } from '../base/limits.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { TransportTraits } from '../base/traits.js'
import type { Core } from '../core/core.js'
import type { Run } from '../run/run.js'

export type CodeModeToolDispatcher = (toolId: string, args: unknown) => Promise<unknown>

export interface TransportRunOptions {
  /** The raw TypeScript. */
  program: string
  toolIds: readonly string[]
  dispatch: CodeModeToolDispatcher
  timeout: number
  sandbox?: unknown
  abortSignal?: AbortSignal
  onExternalCall?(toolId: string, args: unknown): void
  onExternalResult?(toolId: string, durationMs: number, error?: Error): void
  maxLogLines?: number
  maxLogBytes?: number
  limits?: CodeModeLimits
}

export interface CodeModeTransport {
  readonly requiresSandbox?: boolean
  run(options: TransportRunOptions): Promise<Omit<CodeModeOutcome, 'logs'> & { logs?: string[] }>
  /** @internal Only our transports have them, and only those are handed the run. */
  readonly traits?: TransportTraits
}

/** @internal One of our transports. */
export interface Carrier {
  readonly traits: TransportTraits
  /** The build of the core that runs need when they come without one. */
  readonly core: () => Core
  /**
   * Gives the run an engine, unless it has ended. Throws for a fault of the host, such as a missing sandbox.
   * The caller's answer waits for the promise, if there is one.
   */
  carry(run: Run, sandbox: unknown): void | Promise<void>
}

/** @internal Why the runs of a transport are interrupted. */
export const CLOSED = 'the transport was closed'

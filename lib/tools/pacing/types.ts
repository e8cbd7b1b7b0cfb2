import type { SharedLimits } from '../../stores/store.js'

export interface Rate {
  calls: number
  perMs: number
}

/**
 * A wait that the other side asked for, with a 429, is one for the `rate`. Once an attempt may have taken effect,
 * every wait is one for a `retry`: the others say that the call has done nothing so far.
 */
export type PacingWait = 'serial' | 'concurrency' | 'rate' | 'retry'

/** The ledger key of whoever makes a call. Parties take turns at a limit. */
export type Party = string

/** What pacing needs from a call. */
export interface PacedCall {
  /** Fires when the run ends. A call that waits then rejects at once, with its last attempt's error if it has one. */
  readonly signal: AbortSignal
  /** The run's timeout. No longer wait is begun, and a call that outlives its run keeps its slot for this long. */
  readonly timeoutMs: number
  readonly party: Party
  /** Of a store that hosts share. */
  readonly sharedLimits?: SharedLimits | undefined
  /** The tool has returned, so what was thrown is about its reply, and the call is not repeated. */
  readonly hasReturned?: boolean
  /** Undefined when the wait is over. */
  waitsFor(what: PacingWait | undefined): void
}

/**
 * Starts the tool. It calls `starting` just before it does, which may be some time after it was itself called. A
 * rate's period begins soon after that, and otherwise only when the attempt ends.
 */
export type Attempt = (starting: () => void) => unknown

export interface Pacing {
  /** It may come from another tool of the group, so read it once all tools have been read. */
  readonly rate?: Rate
  run(attempt: Attempt, call: PacedCall): Promise<unknown>
}

/** Thrown by a repeated attempt that may not start. The call then fails with the error of the one before. */
export class NoMoreAttempts extends Error {}

/** Marks an error as the other side's "too many requests": nothing was done, and the whole group must slow down. */
export const THROTTLED: unique symbol = Symbol.for('codemode-isolate.throttled')

/**
 * Marks an error that may pass, and says `retryable: false` only because its write may have happened. That forbids a
 * program to repeat the write. Pacing repeats only what is safe to repeat, and so may.
 */
export const TRANSIENT: unique symbol = Symbol.for('codemode-isolate.transient')

export interface CodeModeLimits {
  /** Size of the program's text. Default 1 MiB. */
  maxProgramBytes?: number
  /** Tool calls in one run. Default 10,000. */
  maxCalls?: number
  /** Tool calls running at once; the rest wait. Default 32. */
  maxConcurrentCalls?: number
  /** Default 1,000. */
  maxLogLines?: number
  /** Default 64 KiB. */
  maxLogBytes?: number
  /** CPU time that the program may use. Default: the timeout. */
  cpuTimeMs?: number
  /** One call's arguments, as JSON. Default 16 MiB. */
  maxArgumentBytes?: number
  /** One tool's reply, as JSON. Default 32 MiB. */
  maxToolResultBytes?: number
  /** The program's result, as JSON, apart from images. Default 256 KiB. */
  maxResultBytes?: number
  /** Nesting of any value; at most 1,000. Default 256. */
  maxDepth?: number
  /** Images in the result, together. Default 8 MiB. */
  maxImageBytes?: number
  /** The record of one run. Default 64 MiB. */
  maxJournalBytes?: number
  /** The saved values of one conversation, together. Default 64 MiB. */
  maxValueBytes?: number
}

export type Limits = Required<CodeModeLimits>

const KIB = 1024
export const MIB = 1024 * KIB

export const DAY_MS = 24 * 60 * 60 * 1000

export const DEFAULT_TIMEOUT_MS = 30_000
export const DEFAULT_MEMORY_LIMIT_MB = 128

export function defaultLimits(timeout: number): Limits {
  return {
    maxProgramBytes: MIB,
    maxCalls: 10_000,
    maxConcurrentCalls: 32,
    maxLogLines: 1_000,
    maxLogBytes: 64 * KIB,
    cpuTimeMs: timeout,
    maxArgumentBytes: 16 * MIB,
    maxToolResultBytes: 32 * MIB,
    maxResultBytes: 256 * KIB,
    maxDepth: 256,
    maxImageBytes: 8 * MIB,
    maxJournalBytes: 64 * MIB,
    maxValueBytes: 64 * MIB,
  }
}

/** `setTimeout` fires at once when given more. */
export const MAX_TIMER_MS = 2 ** 31 - 1

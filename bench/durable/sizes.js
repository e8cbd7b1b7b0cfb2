// The sizes of the durable workloads, for those who measure and those who report.
export const WRITES = 500
/** Resuming is timed after this many calls, and after ten times as many. */
export const RESUMED_CALLS = 500
export const PAUSED_RUNS = 10_000
export const SLEEPING_JOBS = { few: 1000, many: 100_000 }

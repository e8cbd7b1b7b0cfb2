// The memory of all of a transport's engines together.
import { MIB } from '../../base/limits.js'
import { nodeBuiltin } from '../../base/node-builtin.js'
import type { Run } from '../../run/run.js'
import type { Ticket } from './queue.js'

/** From this share of the budget, runs wait. */
export const NEAR_BUDGET = 0.85
/** For runs to go dormant, and for the memory of those that have gone to be freed, and seen to be. */
const RELIEF_TICKS = 3

/** Half of what this process may use: the machine's memory, or its container's limit. A browser tells of neither. */
export function defaultMemoryBudget(): number {
  if (!nodeBuiltin) return Infinity
  return Math.min(nodeBuiltin('node:os').totalmem(), process.constrainedMemory() || Infinity) / 2
}

/** The largest runs, which together hold about `excessBytes`. */
function largest(placed: Iterable<Ticket>, excessBytes: number): Run[] {
  // Of equals the newest goes, which has done the least.
  const weighed = [...placed].reverse().map(({ run, engine }) => ({ run, bytes: engine!.weigh(run) }))
  weighed.sort((one, other) => other.bytes - one.bytes)
  const runs: Run[] = []
  for (const { run, bytes } of weighed) {
    if (excessBytes <= 0 || bytes < weighed[0]!.bytes / 2) break
    excessBytes -= bytes
    runs.push(run)
  }
  return runs
}

export class MemoryBudget {
  private ticksOver = 0

  constructor(readonly bytes: number) {}

  /** Past the budget, the largest runs are asked to go dormant. If that has not helped, they are stopped. */
  tick(placed: Iterable<Ticket>, usedBytes: number): void {
    if (usedBytes <= this.bytes) return void (this.ticksOver = 0)
    const stops = ++this.ticksOver % RELIEF_TICKS === 0
    const message =
      `The program was stopped, as the largest of the runs that together outgrew the host's ${Math.round(this.bytes / MIB)} MB ` +
      '(maxMemoryMb). Work through the data in smaller batches and keep only what the answer needs.'
    for (const run of largest(placed, usedBytes - this.bytes))
      if (!run.yieldEngine() && stops) run.fail({ name: 'MemoryLimitError', message })
  }
}

// The memory of all of a transport's engines together.
import { MIB } from '../../base/limits.js'
import { nodeBuiltin } from '../../base/node-builtin.js'
import type { Ticket } from './queue.js'

/** From this share of the budget, runs wait. */
export const NEAR_BUDGET = 0.85

/** Half of what this process may use: the machine's memory, or its container's limit. A browser tells of neither. */
export function defaultMemoryBudget(): number {
  if (!nodeBuiltin) return Infinity
  return Math.min(nodeBuiltin('node:os').totalmem(), process.constrainedMemory() || Infinity) / 2
}

/** Frees about `excessBytes`, from the largest runs. One that merely waits gives up its engine, and is not stopped. */
export function relieve(placed: Iterable<Ticket>, excessBytes: number, budgetBytes: number): void {
  // Of equals the newest goes, which has done the least.
  const weighed = [...placed].reverse().map(({ run, engine }) => ({ run, bytes: engine!.weigh(run) }))
  weighed.sort((one, other) => other.bytes - one.bytes)
  const message =
    `The program was stopped, as the largest of the runs that together outgrew the host's ${Math.round(budgetBytes / MIB)} MB ` +
    '(maxMemoryMb). Work through the data in smaller batches and keep only what the answer needs.'
  for (const { run, bytes } of weighed) {
    if (excessBytes <= 0 || bytes < weighed[0]!.bytes / 2) break
    excessBytes -= bytes
    if (!run.yieldEngine()) run.fail({ name: 'MemoryLimitError', message })
  }
}

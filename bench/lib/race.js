// Times jobs against one another within this process.
import { median } from './statistics.js'

const WARM_UP_MS = 2000

/**
 * The median of each job. They take turns run by run, so that a change in the machine's speed meets them all.
 * @param {((salt: number) => unknown)[]} jobs
 * @param {number} durationMs
 */
export async function race(jobs, durationMs) {
  const samples = jobs.map(() => /** @type {number[]} */ ([]))
  let salt = 0
  for (const phaseMs of [WARM_UP_MS, durationMs]) {
    for (const list of samples) list.length = 0
    for (let turn = 0, end = performance.now() + phaseMs; turn < 3 || performance.now() < end; turn++) {
      for (const offset of jobs.keys()) {
        const index = (turn + offset) % jobs.length
        const start = performance.now()
        await jobs[index](++salt)
        samples[index].push(performance.now() - start)
      }
    }
  }
  return samples.map(median)
}

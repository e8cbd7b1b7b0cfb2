// Whether a soak's readings are flat.
import { median } from '../lib/statistics.js'

/** @typedef {import('./run.js').Reading} Reading */

/**
 * What each may grow by, whatever the number of runs: heaps and allocators breathe, and spares come and go.
 * @type {{ name: string, key: keyof Reading, allowance: (processes: number) => number }[]}
 */
const RESOURCES = [
  { name: 'Memory (MB)', key: 'memoryMb', allowance: (processes) => 16 + 4 * processes },
  { name: "Host's JavaScript heap (MB)", key: 'heapMb', allowance: () => 2 },
  { name: 'Threads', key: 'threads', allowance: (processes) => 3 + processes },
  { name: 'Descriptors', key: 'descriptors', allowance: () => 2 },
  { name: 'Processes', key: 'processes', allowance: () => 0 },
]

/**
 * Compares the last three readings with the third to fifth. The first two are the warm-up, and medians
 * overlook one reading that caught a helper being replaced.
 * @param {Reading[]} readings
 */
export function judge(readings) {
  /** @type {(some: Reading[], key: keyof Reading) => number} */
  const typical = (some, key) => median(some.map((reading) => reading[key]))
  const [first, last] = [readings.slice(2, 5), readings.slice(-3)]
  return RESOURCES.map(({ name, key, allowance }) => {
    const [early, late] = [typical(first, key), typical(last, key)]
    const allowed = allowance(typical(first, 'processes'))
    return { name, key, early, late, allowed, flat: late - early <= allowed }
  })
}

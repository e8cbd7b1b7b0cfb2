// Whether a soak's readings are flat.
import { median } from '../lib/statistics.js'

/** @typedef {import('./run.js').Reading} Reading */

/** What V8 itself keeps of each isolate. See binding/v8/v8_compat.h. */
export const V8_LEAK_BYTES = process.versions.v8.startsWith('13.') ? 448 : 0

/**
 * What each may grow by: heaps and allocators breathe, and spares come and go.
 * @type {{ name: string, key: keyof Reading, allowance: (processes: number, runs: number) => number }[]}
 */
const RESOURCES = [
  {
    name: 'Memory (MB)',
    key: 'memoryMb',
    allowance: (processes, runs) => 16 + 4 * processes + (runs * V8_LEAK_BYTES) / 2 ** 20,
  },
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
    const allowed = allowance(typical(first, 'processes'), typical(last, 'runs') - typical(first, 'runs'))
    return { name, key, early, late, allowed, flat: late - early <= allowed }
  })
}

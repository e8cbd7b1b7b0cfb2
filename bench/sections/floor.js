// What the process transport takes for four workloads even with most of their work left out.
import { takeTurns } from '../lib/turns.js'
import { count, ms, times } from '../report/format.js'
import { speedOf, WORK } from './work.js'

/** @typedef {import('../lib/turns.js').Timing} Timing */

/** @type {Record<string, { workload: string, label: string }>} */
const FLOORS = {
  shop: { workload: 'empty', label: 'An empty program' },
  sequential: { workload: 'sequential-without-host', label: 'Calls that never leave the isolate' },
  parallel: { workload: 'parallel-without-host', label: 'Calls that never leave the isolate' },
  throughput: { workload: 'empty', label: 'Empty programs' },
}

/** @type {import('./index.js').Section<Record<string, { floor: Timing, base: Timing }>>} */
export const floor = {
  title: 'The floor: the process transport with most of the work left out',

  async measure(session) {
    const pair = ['process', 'isolated-vm']
    if (!pair.every((name) => session.contenders.includes(name))) return {}
    const entries = []
    for (const [id, { workload }] of Object.entries(FLOORS)) {
      const timings = await takeTurns(session, pair, [WORK[id].workload, workload], WORK[id])
      const [ours, theirs] = pair.map((name) => timings[name])
      if (ours && theirs) entries.push([id, { floor: ours[1], base: theirs[0] }])
    }
    return Object.fromEntries(entries)
  },

  tables(data) {
    const rows = Object.entries(data).map(([id, { floor, base }]) => {
      const { title, atOnce, goal } = WORK[id]
      /** @param {Timing} timing */
      const shown = (timing) => (atOnce ? `${count(timing.perSecond)} a second` : ms(timing.medianMs))
      return [
        title,
        FLOORS[id].label,
        shown(floor),
        shown(base),
        times(speedOf(WORK[id], floor, base)),
        `${goal}×`,
      ]
    })
    const columns = ['Work', 'Reduced to', 'Floor', 'isolated-vm, all the work', 'Speed at the floor', 'Goal']
    return rows.length > 0 ? [{ id: 'floor', title: this.title, columns, rows }] : []
  },
}

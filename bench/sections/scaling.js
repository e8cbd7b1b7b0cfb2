// Whether ten times the calls, or ten times the bytes, cost about ten times the time.
import { CONTENDERS } from '../contenders/index.js'
import { takeTurns } from '../lib/turns.js'
import { ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

/** @type {Record<string, string>} */
const STEPS = {
  sequential: '500 to 5,000 calls in sequence',
  parallel: '500 to 5,000 calls under Promise.all',
  reply: 'a reply of 1 to 10 MB',
  argument: 'an argument of 1 to 10 MB',
}

/** @type {import('./index.js').Section<Record<string, Record<string, import('../lib/turns.js').Timing[]>>>} */
export const scaling = {
  title: 'Ten times the calls or bytes',

  async measure(session) {
    // By default it refuses values of this size.
    const able = session.contenders.filter((name) => name !== 'ai-sdk')
    const contenders = session.among(['isolate', 'process'], able)
    const entries = []
    for (const step of Object.keys(STEPS)) {
      entries.push([
        step,
        await takeTurns(session, contenders, [step, `${step}-x10`], { turnMs: 80, warmUpMs: 150 }),
      ])
    }
    return Object.fromEntries(entries)
  },

  tables(data) {
    const rows = Object.entries(data).flatMap(([step, timings]) =>
      Object.entries(timings).map(([name, [small, large]]) => [
        `From ${STEPS[step]}`,
        CONTENDERS[name].label,
        ms(small.medianMs),
        ms(large.medianMs),
        times(large.medianMs / small.medianMs),
      ]),
    )
    return [
      { id: 'scaling', title: this.title, columns: ['Work', 'Contender', 'Small', 'Large', 'Growth'], rows },
    ]
  },

  goals: (data) =>
    Object.entries(data).map(
      ([step, { process }]) =>
        process && atMost(`Time from ${STEPS[step]}`, process[1].medianMs / process[0].medianMs, 12, '×'),
    ),
}

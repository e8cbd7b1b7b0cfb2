// How long the host's other work waits while programs run.
import { contenderRows, count, ms } from '../report/format.js'

const LANES = ['shop', 'shop', 'parallel', 'reply', 'compute']
const MS_PER_ROUND = 100

/** @type {import('./index.js').Section<Record<string, { medianMs: number, p99Ms: number, maxMs: number, runs: number }>>} */
export const loopDelay = {
  title: 'Event-loop delay under a mixed load',

  measure: (session) =>
    session.each(session.contenders, 'event-loop delay', async (contender) => {
      const host = await session.host(contender)
      await host.ask('turn', { lanes: LANES, ms: 200 })
      return host.ask('loopDelay', { lanes: LANES, ms: MS_PER_ROUND * session.options.rounds })
    }),

  tables(data) {
    const rows = contenderRows(data, (one) => [
      ...[one.medianMs, one.p99Ms, one.maxMs].map(ms),
      count(one.runs),
    ])
    return [
      {
        id: 'loop-delay',
        title: this.title,
        columns: ['Contender', 'Median', 'p99', 'Longest', 'Runs'],
        rows,
      },
    ]
  },
}

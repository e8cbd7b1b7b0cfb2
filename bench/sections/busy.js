// Two workloads while other work wants every core. Ways of waiting that are quick on an idle machine can be the
// slowest here.
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { takeTurns } from '../lib/turns.js'
import { contenderRows, ms } from '../report/format.js'
import { fasterBy } from '../report/goals.js'
import { WORK } from './work.js'

const IDS = ['shop', 'sequential']

/** @type {import('./index.js').Section<Record<string, import('../lib/turns.js').Timing[]>>} */
export const busy = {
  title: 'While other work wants every core',

  async measure(session) {
    const contenders = session.among(['isolate', 'process', 'isolated-vm'], session.contenders)
    const rivals = Array.from(
      { length: availableParallelism() },
      () => new Worker('for (;;);', { eval: true }),
    )
    try {
      return await takeTurns(session, contenders, IDS, { turnMs: 200, warmUpMs: 400, idleMs: 10 })
    } finally {
      await Promise.all(rivals.map((rival) => rival.terminate()))
    }
  },

  tables: (timings) => [
    {
      id: 'busy',
      title: `${busy.title}: medians`,
      columns: ['Contender', ...IDS.map((id) => WORK[id].title)],
      rows: contenderRows(timings, (row) => row.map(({ medianMs }) => ms(medianMs))),
    },
  ],

  goals: ({ process, 'isolated-vm': base }) => [
    base &&
      process &&
      fasterBy(`${WORK.sequential.title} on a busy machine`, base[1].medianMs / process[1].medianMs, 1),
  ],
}

// The first run of a process, from before the engine is imported.
import { Host } from '../lib/host.js'
import { median } from '../lib/statistics.js'
import { contenderRows, ms } from '../report/format.js'
import { atMost } from '../report/goals.js'

const MAX_ROUNDS = 5

/** @typedef {{ loadMs: number, setUpMs: number, runMs: number, totalMs: number }} Start */

/**
 * @param {string} contender
 * @returns {Promise<Start>}
 */
async function start(contender) {
  const host = new Host(contender)
  try {
    const loadMs = await host.ask('open', contender)
    const { setUpMs, runMs } = await host.ask('firstRun', 'shop')
    return { loadMs, setUpMs, runMs, totalMs: loadMs + setUpMs + runMs }
  } finally {
    await host.close()
  }
}

/** @type {import('./index.js').Section<Record<string, Start[]>>} */
export const cold = {
  title: 'Cold first run of the shop program',

  async measure(session) {
    await session.closeHosts()
    /** @type {Record<string, Start[]>} */
    let starts = Object.fromEntries(session.contenders.map((name) => [name, []]))
    for (let round = 0; round < Math.min(MAX_ROUNDS, session.options.rounds); round++) {
      starts = await session.each(Object.keys(starts), 'cold start', async (name) => [
        ...starts[name],
        await start(name),
      ])
    }
    return starts
  },

  tables(data) {
    const parts = /** @type {const} */ (['loadMs', 'setUpMs', 'runMs', 'totalMs'])
    const rows = contenderRows(data, (starts) =>
      parts.map((part) => ms(median(starts.map((one) => one[part])))),
    )
    return [
      {
        id: 'cold',
        title: this.title,
        columns: ['Contender', 'Import', 'Set-up', 'First run', 'In all'],
        rows,
      },
    ]
  },

  goals({ process, 'isolated-vm': base }) {
    /** @param {Start[]} starts */
    const typical = (starts) => median(starts.map(({ totalMs }) => totalMs))
    return [
      base &&
        process &&
        atMost('Cold start, against isolated-vm', typical(process) / typical(base), 3.3, '×'),
    ]
  },
}

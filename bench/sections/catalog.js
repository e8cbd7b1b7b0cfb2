// What 2,500 tools cost: once at set-up, and on each run.
import { median } from '../lib/statistics.js'
import { takeTurns } from '../lib/turns.js'
import { contenderRows, ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const SET_UPS = 3

/**
 * @typedef {object} Data
 * @property {Record<string, import('../lib/turns.js').Timing[]>} runs With 3 tools, and with 2,500.
 * @property {Record<string, { jsonSchemaMs: number, zodMs: number }>} setUp
 */

/**
 * @param {import('../lib/session.js').Session} session
 * @param {string} contender
 * @param {string} workload
 */
async function setUpMs(session, contender, workload) {
  const samples = []
  for (let round = 0; round < Math.min(SET_UPS, session.options.rounds); round++) {
    // An application sets up once, with code that the JIT has not seen yet.
    await session.closeHosts([contender])
    const host = await session.host(contender)
    await host.ask('firstRun', 'shop')
    const { setUpMs, runMs } = await host.ask('firstRun', workload)
    samples.push(setUpMs + runMs)
  }
  return median(samples)
}

/** @type {import('./index.js').Section<Data>} */
export const catalog = {
  title: 'The shop program among 2,500 tools',

  async measure(session) {
    const contenders = session.among(
      ['isolate', 'process'],
      ['isolate', 'process', 'quickjs', 'stdio', 'e2b'],
    )
    const plan = { turnMs: 100, warmUpMs: 400, idleMs: 3 }
    const runs = await takeTurns(session, contenders, ['shop-3-tools', 'shop-2500-tools'], plan)
    const setUp = await session.each(Object.keys(runs), 'setting up', async (contender) => ({
      jsonSchemaMs: await setUpMs(session, contender, 'shop-2500-tools'),
      zodMs: await setUpMs(session, contender, 'shop-2500-zod-tools'),
    }))
    return { runs, setUp }
  },

  tables: ({ runs, setUp }) => [
    {
      id: 'catalog',
      title: catalog.title,
      columns: ['Contender', '3 tools', '2,500 tools', 'Growth'],
      rows: contenderRows(runs, ([few, many]) => [
        ms(few.medianMs),
        ms(many.medianMs),
        times(many.medianMs / few.medianMs),
      ]),
    },
    {
      id: 'catalog-set-up',
      title: 'Setting up 2,500 tools, up to the first answer',
      columns: ['Contender', 'JSON Schema', 'zod'],
      rows: contenderRows(setUp, ({ jsonSchemaMs, zodMs }) => [ms(jsonSchemaMs), ms(zodMs)]),
    },
  ],

  goals: ({ runs: { process: run }, setUp: { process: setUp } }) => [
    run && atMost('A run with 2,500 tools, against one with 3', run[1].medianMs / run[0].medianMs, 1.2, '×'),
    setUp && atMost('Setting up 2,500 JSON Schema tools', setUp.jsonSchemaMs, 500, ' ms'),
    setUp && atMost('Setting up 2,500 zod tools', setUp.zodMs, 1000, ' ms'),
  ],
}

// One conversation's short runs, alone and beside another conversation that floods the process transport.
import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { activity } from '../lib/command.js'
import { median, percentile } from '../lib/statistics.js'
import { assertAnswer, programOf, WORKLOADS } from '../lib/workloads.js'
import { ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

/** Many and short, as the speed of a shared machine changes from second to second. */
const ROUNDS = 8
const RUNS_A_ROUND = 20
const PAUSE_MS = 10
/** For the flood to fill the queue and the cores. */
const SETTLE_MS = 300

/** Each lane starts its next run when its last has ended. */
const FLOODS = {
  'endless loops': { lanes: 64, code: 'for (;;);' },
  'short runs': { lanes: 500, code: 'return 1' },
  'runs that wait for a tool': { lanes: 500, code: 'await external_pause()' },
}

/** @typedef {{ usualMs: number, medianMs: number, p95Ms: number }} Neighbour */

/** @type {import('./index.js').Section<Record<string, Neighbour>>} */
export const fairness = {
  title: "The shop program beside another conversation's flood",

  async measure(session) {
    if (!session.contenders.includes('process')) return {}
    await session.closeHosts()
    const { createCodeMode, ProcessCodeModeTransport } = await import('codemode-isolate')
    const transport = new ProcessCodeModeTransport()
    const shop = await WORKLOADS.shop()
    const tools = { ...shop.tools, pause: { readOnly: true, execute: () => sleep(500) } }
    const { tool } = createCodeMode({ tools, conversation: (context) => String(context.chat) }, transport)
    let salt = 0

    async function timeShortRuns() {
      const samples = []
      while (samples.length < RUNS_A_ROUND) {
        await sleep(PAUSE_MS)
        const start = performance.now()
        const outcome = await tool.execute({ code: programOf(shop, ++salt) }, { chat: 'quiet' })
        samples.push(performance.now() - start)
        assertAnswer(outcome, shop, salt)
      }
      return samples
    }

    /** @param {{ lanes: number, code: string }} flood */
    async function timeBeside({ lanes, code }) {
      const stop = new AbortController()
      setMaxListeners(0, stop.signal)
      const flooding = Array.from({ length: lanes }, async () => {
        while (!stop.signal.aborted) await tool.execute({ code }, { chat: 'loud', abortSignal: stop.signal })
      })
      await sleep(SETTLE_MS)
      const samples = await timeShortRuns().finally(() => stop.abort())
      await Promise.all([...flooding, sleep(SETTLE_MS)])
      return samples
    }

    /** @type {Record<string, Neighbour>} */
    const data = {}
    for (let round = 0; round < 2; round++) await timeShortRuns()
    for (const [name, flood] of Object.entries(FLOODS)) {
      activity(`  fairness, beside ${name}`)
      const [usual, beside] = /** @type {number[][]} */ ([[], []])
      for (let round = 0; round < ROUNDS; round++) {
        usual.push(...(await timeShortRuns()))
        beside.push(...(await timeBeside(flood)))
      }
      data[`${flood.lanes} ${name}`] = {
        usualMs: median(usual),
        medianMs: median(beside),
        p95Ms: percentile(beside, 95),
      }
    }
    await transport.close()
    return data
  },

  tables: (data) => [
    {
      id: 'fairness',
      title: fairness.title,
      columns: ['The flood', 'Median alone', 'Beside it', 'Ratio', 'p95 beside it'],
      rows: Object.entries(data).map(([flood, { usualMs, medianMs, p95Ms }]) => [
        flood,
        ms(usualMs),
        ms(medianMs),
        times(medianMs / usualMs),
        ms(p95Ms),
      ]),
    },
  ],

  goals: (data) =>
    Object.entries(data).map(([flood, { usualMs, medianMs }]) =>
      atMost(`Time of a short run beside another conversation's ${flood}`, medianMs / usualMs, 2, '×'),
    ),
}

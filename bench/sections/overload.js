// The process transport under steady arrivals past its capacity, where that is set by `maxRuns` or by the cores.
import { setTimeout as sleep } from 'node:timers/promises'
import { activity } from '../lib/command.js'
import { count, figure, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const TIMEOUT_MS = 3000
/** The queue takes half a timeout to fill, and only the time after that counts. */
const SETTLE_MS = TIMEOUT_MS
const WINDOW_MS = 4000
const LOADS = [1.5, 3]

const writes = 'for (let i = 0; i < 3; i++) await external_write()'
const LIMITED_BY = {
  'maxRuns: 32': { options: { maxRuns: 32 }, code: `${writes}\nreturn 1`, writeMs: 100 },
  'the cores': {
    options: {},
    code: `${writes}\nlet n = 1; for (let i = 0; i < 5e6; i++) n = (n * 31 + i) | 0\nreturn n`,
    writeMs: 5,
  },
}
const LANES = 32

/** @typedef {{ load: number, perSecond: number, shed: number, shedAfterCall: number, failed: number }} Tally */

/**
 * @param {(typeof LIMITED_BY)['the cores']} scene
 * @param {(run: () => Promise<void>, isOver: () => boolean) => Promise<unknown>} arrive Ends after the last answer.
 */
async function tally({ options, code, writeMs }, arrive) {
  const { createCodeMode, ProcessCodeModeTransport } = await import('codemode-isolate')
  const transport = new ProcessCodeModeTransport(options)
  /** @type {(input: unknown, context: any) => Promise<void>} */
  const execute = (_, { mark }) => sleep(writeMs, mark())
  const { tool } = createCodeMode({ tools: { write: { execute } }, timeout: TIMEOUT_MS }, transport)
  const from = performance.now() + SETTLE_MS
  const isOver = () => performance.now() > from + WINDOW_MS
  const counts = { perSecond: 0, shed: 0, shedAfterCall: 0, failed: 0 }
  await arrive(async () => {
    let hasCalled = false
    const { error } = await tool.execute({ code }, { mark: () => void (hasCalled = true) })
    if (error?.name === 'BusyError') counts[hasCalled ? 'shedAfterCall' : 'shed']++
    else if (error) counts.failed++
    else if (performance.now() >= from && !isOver()) counts.perSecond += 1000 / WINDOW_MS
  }, isOver)
  await transport.close()
  return counts
}

/** @type {Parameters<typeof tally>[1]} */
const oneAfterAnother = (run, isOver) =>
  Promise.all(
    Array.from({ length: LANES }, async () => {
      while (!isOver()) await run()
    }),
  )

/** @type {(perSecond: number) => Parameters<typeof tally>[1]} */
const steadily = (perSecond) => async (run, isOver) => {
  const runs = []
  for (const start = performance.now(); !isOver(); await sleep(2)) {
    while (runs.length < ((performance.now() - start) * perSecond) / 1000) runs.push(run())
  }
  await Promise.all(runs)
}

/** @type {import('./index.js').Section<Record<string, Tally[]>>} */
export const overload = {
  title: 'Overload on the process transport',

  async measure(session) {
    await session.closeHosts()
    /** @type {Record<string, Tally[]>} */
    const data = {}
    for (const [limit, scene] of session.contenders.includes('process') ? Object.entries(LIMITED_BY) : []) {
      activity(`  overload, limited by ${limit}`)
      const capacity = await tally(scene, oneAfterAnother)
      data[limit] = [{ load: 1, ...capacity }]
      for (const load of LOADS)
        data[limit].push({ load, ...(await tally(scene, steadily(load * capacity.perSecond))) })
    }
    return data
  },

  tables: (data) => [
    {
      id: 'overload',
      title: overload.title,
      columns: ['Limited by', 'Load', 'Successes a second', 'Shed', 'Shed after a call', 'Other failures'],
      rows: Object.entries(data).flatMap(([limit, tallies]) =>
        tallies.map(({ load, perSecond, shed, shedAfterCall, failed }) => [
          limit,
          times(load),
          figure(perSecond),
          ...[shed, shedAfterCall, failed].map(count),
        ]),
      ),
    },
  ],

  goals: (data) =>
    Object.entries(data).flatMap(([limit, [capacity, ...overloads]]) => {
      const lost = 1 - Math.min(...overloads.map(({ perSecond }) => perSecond)) / capacity.perSecond
      const late = overloads.reduce((sum, { shedAfterCall }) => sum + shedAfterCall, 0)
      return [
        atMost(`Successes lost to overload, limited by ${limit}`, 100 * Math.max(0, lost), 20, '%'),
        atMost(`Runs shed after a call, limited by ${limit}`, late, 0, ''),
      ]
    }),
}

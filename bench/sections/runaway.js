// How many runaway programs each engine contains. Each case gets a host of its own, one case at a time.
import { CONTENDERS } from '../contenders/index.js'
import { progress } from '../lib/command.js'
import { harness } from '../lib/runaway-harness.js'
import { contenderRows } from '../report/format.js'

/** The harness opens these itself. */
const BUILT_IN = ['isolate', 'process', 'quickjs']
const USUAL = [...BUILT_IN, 'isolated-vm', 'quickjs-emscripten', 'ai-sdk']
/** The harness cannot see what a program does in a remote VM. */
const ABLE = [...USUAL, 'stdio', 'mastra']
/** Good runs that wait in the same helper. */
const NEIGHBOURS = 50
/** @type {Record<string, number>} */
const GOAL_PERCENT = { isolate: 85, process: 100 }

/** @typedef {{ name: string, alive: boolean, breaches: string[] }} Verdict */

/** @param {Verdict[]} verdicts */
const contained = (verdicts) => verdicts.filter(({ breaches }) => breaches.length === 0).length
/** @param {Verdict[]} verdicts */
const percent = (verdicts) => Math.floor((100 * contained(verdicts)) / verdicts.length)

/** @type {import('./index.js').Section<Record<string, Verdict[]>>} */
export const runaway = {
  title: 'Runaway programs',
  needsProc: true,

  async measure(session) {
    await session.closeHosts()
    const { more, cases: names, lingerMs } = session.options
    const cases = [...harness.corpusCases, ...(more || names ? harness.moreCases : [])].filter(
      ({ name }) => names?.includes(name) ?? true,
    )
    return session.each(session.among(USUAL, ABLE), 'runaway programs', async (contender) => {
      const plugIn = new URL(`../contenders/runaway-engine.js?${contender}`, import.meta.url).href
      const engine = BUILT_IN.includes(contender) ? contender : plugIn
      // Otherwise an engine that cannot start would score as one whose host has died.
      const trial = await harness.runRunaway(engine, { name: 'trial', program: 'return 1' }, {})
      if (!trial.nextRunSucceeded) throw new Error(`it cannot run a harmless program. ${trial.stderr}`)

      const verdicts = []
      for (const [index, one] of cases.entries()) {
        const neighbours = contender === 'process' ? NEIGHBOURS : 0
        const report = await harness.runRunaway(engine, one, { observe: true, lingerMs, neighbours })
        const breaches = harness.breaches(report, one)
        progress(
          `  ${contender} ${index + 1}/${cases.length} ${one.name}: ${breaches.join(', ') || 'contained'}`,
        )
        verdicts.push({ name: one.name, ...report, breaches })
      }
      return verdicts
    })
  },

  tables: (data) => [
    {
      id: 'runaway',
      title: runaway.title,
      columns: ['Contender', 'Cases', 'Contained', 'Share', 'Host lost'],
      rows: contenderRows(data, (verdicts) => [
        String(verdicts.length),
        String(contained(verdicts)),
        `${percent(verdicts)}%`,
        String(verdicts.filter(({ alive }) => !alive).length),
      ]),
    },
    {
      id: 'not-contained',
      title: 'Runaway programs that were not contained',
      columns: ['Contender', 'Case', 'Why'],
      rows: Object.entries(data).flatMap(([contender, verdicts]) =>
        verdicts
          .filter(({ breaches }) => breaches.length > 0)
          .map(({ name, breaches }) => [CONTENDERS[contender].label, name, breaches.join(', ')]),
      ),
    },
  ],

  goals: (data) =>
    Object.entries(GOAL_PERCENT).map(
      ([name, target]) =>
        data[name] && {
          goal: `Runaway programs contained: ${CONTENDERS[name].label}`,
          target: target === 100 ? 'all' : `at least ${target}%`,
          measured: `${percent(data[name])}%`,
          met: percent(data[name]) >= target,
        },
    ),
}

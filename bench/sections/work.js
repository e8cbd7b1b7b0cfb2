// The six workloads on which every contender is compared with isolated-vm.
import { CONTENDERS } from '../contenders/index.js'
import { takeTurns } from '../lib/turns.js'
import { contenderRows, count, ms, times } from '../report/format.js'
import { fasterBy } from '../report/goals.js'

/** @typedef {import('../lib/turns.js').Timing} Timing */
/** @typedef {import('../lib/turns.js').Plan & { title: string, workload: string, goal: number }} Work */

const PLAN = { turnMs: 150, warmUpMs: 300 }

/** @type {Record<string, Work>} */
export const WORK = {
  shop: {
    title: 'Shop program (6 calls)',
    workload: 'shop',
    goal: 2,
    turnMs: 300,
    warmUpMs: 1000,
    idleMs: 10,
  },
  sequential: { title: '500 calls in sequence', workload: 'sequential', goal: 2.5, ...PLAN },
  parallel: { title: '500 calls under Promise.all', workload: 'parallel', goal: 1.3, ...PLAN },
  reply: { title: 'One 1 MB reply, filtered', workload: 'reply', goal: 1, ...PLAN },
  compute: { title: 'A compute loop', workload: 'compute', goal: 1, ...PLAN },
  throughput: {
    title: 'Shop programs, 16 at once',
    workload: 'shop',
    goal: 1.7,
    turnMs: 250,
    warmUpMs: 1000,
    atOnce: 16,
  },
}

/** @type {(plan: import('../lib/turns.js').Plan, timing: Timing, base: Timing) => number} */
export const speedOf = (plan, timing, base) =>
  plan.atOnce ? timing.perSecond / base.perSecond : base.medianMs / timing.medianMs

/**
 * @param {string} id
 * @returns {import('./index.js').Section<Record<string, Timing>>}
 */
export function workSection(id) {
  const { title, workload, goal, ...plan } = WORK[id]
  /** @type {(timing: Timing, base: Timing) => number} */
  const speed = (timing, base) => speedOf(plan, timing, base)

  return {
    title,
    async measure(session) {
      const { contenders } = session
      // Starting 16 processes takes seconds, in which the others' pools would shrink. Those go afterwards.
      const later = plan.atOnce ? contenders.filter((name) => CONTENDERS[name].processPerRun) : []
      const first = contenders.filter((name) => !later.includes(name))
      const timings = {
        ...(await takeTurns(session, first, [workload], plan)),
        ...(await takeTurns(session, later, [workload], plan)),
      }
      return Object.fromEntries(
        contenders.filter((name) => name in timings).map((name) => [name, timings[name][0]]),
      )
    },

    tables(timings) {
      const base = timings['isolated-vm']
      const columns = [
        'Contender',
        ...(plan.atOnce ? ['Per second'] : []),
        'Median',
        'p99',
        'CPU a run',
        'Runs',
      ]
      const rows = contenderRows(timings, (timing) => [
        ...(plan.atOnce ? [count(timing.perSecond)] : []),
        ...[timing.medianMs, timing.p99Ms, timing.cpuMs].map(ms),
        count(timing.runs),
        ...(base ? [times(speed(timing, base))] : []),
      ])
      return [{ id, title, columns: base ? [...columns, 'Speed (isolated-vm = 1)'] : columns, rows }]
    },

    goals: ({ process, 'isolated-vm': base }) => [
      base && process && fasterBy(title, speed(process, base), goal),
    ],
  }
}

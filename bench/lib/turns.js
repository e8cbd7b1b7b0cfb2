// Times workloads with the contenders taking turns, so that a change in the machine's speed meets them all.
import { setTimeout as sleep } from 'node:timers/promises'
import { CONTENDERS } from '../contenders/index.js'
import { median, percentile } from './statistics.js'

/** For a contender to finish what it does after its last answer, before the next is timed. */
const SETTLE_MS = 10
/** A contender whose single runs overrun its turns sits some out, but not before it has had this many. */
const MIN_TURNS = 3
const WARM_UP_PASSES = 2

/**
 * @typedef {object} Plan
 * @property {number} turnMs
 * @property {number} warmUpMs
 * @property {number} [atOnce]
 * @property {number} [idleMs]
 *
 * @typedef {{ runs: number, medianMs: number, p99Ms: number, cpuMs: number, perSecond: number }} Timing
 * @typedef {{ samples: number[], rates: number[], elapsedMs: number, cpuMs: number }} Tally
 */

/**
 * @param {Tally} tally
 * @returns {Timing}
 */
const summarize = ({ samples, rates, cpuMs }) => ({
  runs: samples.length,
  medianMs: median(samples),
  p99Ms: percentile(samples, 99),
  cpuMs: cpuMs / samples.length,
  perSecond: median(rates),
})

/**
 * @param {import('./session.js').Session} session
 * @param {string[]} contenders
 * @param {string[]} workloads They alternate within each contender's turn.
 * @param {Plan} plan
 * @returns {Promise<Record<string, Timing[]>>} For each contender, a timing for each workload.
 */
export async function takeTurns(session, contenders, workloads, { turnMs, warmUpMs, atOnce = 1, idleMs }) {
  const { rounds } = session.options
  const lanesOf = workloads.map((workload) => Array(atOnce).fill(workload))
  const title = workloads.join(' and ')

  let order = contenders
  // In passes, so that nobody sits idle for so long before the first round that its pool shrinks again.
  for (let pass = 0; pass < WARM_UP_PASSES; pass++) {
    const warm = await session.each(order, `${title}, warming up`, async (contender) => {
      const host = await session.host(contender)
      for (const lanes of lanesOf) {
        // The first run may start threads and processes, which should not use up the warm-up.
        if (pass === 0) await host.ask('turn', { lanes: lanes.slice(0, 1), ms: 0 })
        if (!CONTENDERS[contender].processPerRun)
          await host.ask('turn', { lanes, ms: warmUpMs / WARM_UP_PASSES })
      }
    })
    order = Object.keys(warm)
  }

  /** @type {() => Tally} */
  const newTally = () => ({ samples: [], rates: [], elapsedMs: 0, cpuMs: 0 })
  const tallies = Object.fromEntries(order.map((contender) => [contender, workloads.map(newTally)]))
  for (let round = 0; round < rounds; round++) {
    const done = await session.each(order, `${title}, round ${round + 1} of ${rounds}`, async (contender) => {
      const host = await session.host(contender)
      for (const [index, tally] of tallies[contender].entries()) {
        if (round >= MIN_TURNS && tally.elapsedMs > 1.5 * turnMs * (round + 1)) continue
        const cpuBefore = await host.cpuMs()
        const { samples, elapsedMs } = await host.ask('turn', { lanes: lanesOf[index], ms: turnMs, idleMs })
        await sleep(SETTLE_MS)
        tally.cpuMs += (await host.cpuMs()) - cpuBefore
        tally.samples = tally.samples.concat(samples)
        tally.rates.push((1000 * samples.length) / elapsedMs)
        tally.elapsedMs += elapsedMs
      }
    })
    const survivors = Object.keys(done)
    order = [...survivors.slice(1), ...survivors.slice(0, 1)]
  }
  const finishers = contenders.filter((contender) => order.includes(contender))
  return Object.fromEntries(finishers.map((contender) => [contender, tallies[contender].map(summarize)]))
}

// The process that hosts one contender. It does the steps that host.js asks for, one at a time.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setImmediate as nextLoopTurn, setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { openEngine } from '../contenders/index.js'
import { assertAnswer, programOf, WORKLOADS } from './workloads.js'

const LIMITS = { memoryLimitMb: 128, timeout: 30_000 }
/** The timeout leaves room for 20,000 runs to start, and to be woken. */
const A_CHAT_EACH = { timeout: 240_000, conversation: (/** @type {{ chat: string }} */ { chat }) => chat }

/** @type {import('../contenders/index.js').Engine} */
let engine
/** @type {Map<string, () => Promise<number>>} */
const timedRuns = new Map()
let lastSalt = 0
/** @type {() => Promise<unknown>} */
let releaseWaitingRuns

/**
 * Each call of the result runs the workload once, checks the answer, and gives the milliseconds until it came.
 * @param {import('./workloads.js').Workload} workload
 * @param {object} [config]
 */
function timed(workload, config) {
  const run = engine.withTools(workload.tools, config)
  return async () => {
    const salt = ++lastSalt
    const code = programOf(workload, salt)
    const start = performance.now()
    const outcome = await run(code, config && { chat: `chat ${salt}` })
    const ms = performance.now() - start
    assertAnswer(outcome, workload, salt)
    return ms
  }
}

/** @param {string} name */
async function timedRunOf(name) {
  const run = timedRuns.get(name) ?? timed(await WORKLOADS[name]())
  timedRuns.set(name, run)
  return run
}

/**
 * @typedef {object} Turn
 * @property {string[]} lanes A workload for each run that is under way at once.
 * @property {number} ms No run but a lane's first starts later than this.
 * @property {number} [idleMs] The pause before each run.
 */

const steps = {
  /** @param {string} contender */
  async open(contender) {
    const start = performance.now()
    engine = await openEngine(contender, LIMITS)
    return performance.now() - start
  },

  /**
   * From tools that the engine has never seen to its first answer.
   * @param {string} name
   */
  async firstRun(name) {
    const workload = await WORKLOADS[name]()
    const start = performance.now()
    const run = timed(workload)
    const setUpMs = performance.now() - start
    return { setUpMs, runMs: await run() }
  },

  /** @param {Turn} turn */
  async turn({ lanes, ms, idleMs }) {
    const runs = []
    for (const name of lanes) runs.push(await timedRunOf(name))
    /** @type {number[]} */
    const samples = []
    const start = performance.now()
    await Promise.all(
      runs.map(async (run) => {
        do {
          await (idleMs ? sleep(idleMs) : nextLoopTurn())
          samples.push(await run())
        } while (performance.now() - start < ms)
      }),
    )
    return { samples, elapsedMs: performance.now() - start }
  },

  /** @param {Turn} turn */
  async loopDelay(turn) {
    const delay = monitorEventLoopDelay({ resolution: 1 })
    delay.enable()
    // It records the time between two of its ticks, so it needs one before the load and one after.
    await sleep(5)
    const { samples } = await steps.turn(turn)
    await sleep(5)
    delay.disable()
    const [medianMs, p99Ms, maxMs] = [delay.percentile(50), delay.percentile(99), delay.max].map(
      (ns) => ns / 1e6,
    )
    return { medianMs, p99Ms, maxMs, runs: samples.length }
  },

  /**
   * Returns once that many runs are inside a tool that does not answer.
   * @param {number} count
   */
  hold(count) {
    return new Promise((resolve, reject) => {
      /** @type {((value: string) => void)[]} */
      const gates = []
      const execute = () => new Promise((open) => gates.push(open) === count && resolve(undefined))
      const tools = { wait: { inputSchema: z.object({}), execute } }
      const run = timed(
        { tools, body: 'const answer = await external_wait({})', answer: 'released' },
        A_CHAT_EACH,
      )
      const finished = Promise.all(Array.from({ length: count }, run))
      finished.catch(reject)
      releaseWaitingRuns = () => {
        for (const open of gates) open('released')
        return finished
      }
    })
  },

  /**
   * Starts that many conversations at once.
   * @param {number} count
   */
  async burst(count) {
    const run = timed(await WORKLOADS.conversation())
    const start = performance.now()
    const ends = await Promise.allSettled(Array.from({ length: count }, run))
    return {
      succeeded: ends.filter(({ status }) => status === 'fulfilled').length,
      elapsedMs: performance.now() - start,
    }
  },

  release: async () => void (await releaseWaitingRuns()),

  async cpuMs() {
    const { user, system } = process.cpuUsage()
    return (user + system) / 1000
  },
}

/** @typedef {typeof steps} Steps */

process.on('message', async (/** @type {{ step: keyof Steps, input: never }} */ { step, input }) => {
  try {
    const value = await steps[step](input)
    process.send?.({ value })
  } catch (error) {
    process.send?.({ error: String(/** @type {Error} */ (error)?.message ?? error) })
  }
})

process.on('disconnect', async () => {
  await engine?.close?.()
  process.exit()
})

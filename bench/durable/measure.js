// `node --expose-gc measure.js MEASUREMENT URL ROUNDS` takes one measurement of durable runs, and prints it as JSON.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, ProcessCodeModeTransport } from 'codemode-isolate'
import { PostgresStore } from 'codemode-isolate/postgres'
import { z } from 'zod'
import { median } from '../lib/statistics.js'
import { usageOf } from '../lib/usage.js'
import { openDbos } from './dbos.js'
import { PAUSED_RUNS, RESUMED_CALLS, WRITES } from './sizes.js'

const [measurement, url, rounds] = [process.argv[2], process.argv[3], Number(process.argv[4])]

/** How many runs are being paused at a time. */
const LANES = 4

const inputSchema = z.object({ n: z.number() })
const execute = async (/** @type {{ n: number }} */ { n }) => n
const config = {
  tools: {
    read: { inputSchema, execute, readOnly: true },
    write: { inputSchema, execute },
    guarded: { inputSchema, execute, requireApproval: true },
  },
  conversation: () => 'bench',
  timeout: 120_000,
}
const store = new PostgresStore(url)
// The default pool's helpers come and go with the load, which would hide what paused runs hold.
const oneHelper = () => new ProcessCodeModeTransport({ maxProcesses: 1, runsPerProcess: LANES })
const mode = createCodeMode({ ...config, store }, measurement === 'paused' ? oneHelper() : undefined)

const sumBelow = (/** @type {number} */ count) => (count * (count - 1)) / 2

/** @type {(tool: string, count: number, atOnce: number) => string} */
const summing = (tool, count, atOnce) => `let sum = 0
  for (let n = 0; n < ${count}; n += ${atOnce}) {
    const calls = Array.from({ length: ${atOnce} }, (_, index) => external_${tool}({ n: n + index }))
    for (const reply of await Promise.all(calls)) sum += reply
  }
`

/** @param {import('codemode-isolate').CodeModeOutcome} outcome */
function resultOf(outcome) {
  assert.ok(outcome.success, outcome.error?.message)
  return outcome.result
}

/**
 * @param {() => Promise<unknown>} work
 * @param {number} answer
 */
async function timed(work, answer) {
  const start = performance.now()
  const result = await work()
  const ms = performance.now() - start
  assert.equal(result, answer)
  return ms
}

/**
 * The median of each, after a warm-up of a third as many turns. Who goes first alternates.
 * @template {string} Name
 * @param {number} turns
 * @param {Record<Name, () => Promise<number>>} rivals
 */
async function inTurns(turns, rivals) {
  const entries = Object.entries(rivals).map(([name, run]) => ({
    name,
    run,
    samples: /** @type {number[]} */ ([]),
  }))
  for (let turn = -Math.ceil(turns / 3); turn < turns; turn++) {
    for (const { run, samples } of entries.reverse()) {
      const ms = await run()
      if (turn >= 0) samples.push(ms)
    }
  }
  return /** @type {Record<Name, number>} */ (
    Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)]))
  )
}

/** @param {string} code */
async function pause(code) {
  const { runId, pending, error } = await mode.tool.execute({ code })
  assert.ok(runId && pending?.length === 1, error?.message)
  return { runId, callId: pending[0].callId }
}

const MEASUREMENTS = {
  async writes() {
    const dbos = await openDbos(url, execute)
    /** @type {(workflow: (count: number) => Promise<number>, atOnce: number) => Promise<{ ours: number, dbos: number }>} */
    const compare = (workflow, atOnce) => {
      const code = `${summing('write', WRITES, atOnce)} return sum`
      return inTurns(rounds, {
        ours: () => timed(() => mode.tool.execute({ code }).then(resultOf), sumBelow(WRITES)),
        dbos: () => timed(() => workflow(WRITES), sumBelow(WRITES)),
      })
    }
    const times = {
      sequence: await compare(dbos.sequence, 1),
      together: await compare(dbos.together, WRITES),
    }
    await dbos.close()
    return times
  },

  reads() {
    const code = `${summing('read', 10, 5)} return sum`
    /** @type {(from: { tool: typeof mode.tool }) => () => Promise<number>} */
    const runOn =
      ({ tool }) =>
      () =>
        timed(() => tool.execute({ code }).then(resultOf), sumBelow(10))
    return inTurns(100 * rounds, {
      withStore: runOn(mode),
      without: runOn(createCodeMode({ tools: config.tools, timeout: config.timeout })),
    })
  },

  resume() {
    /** @param {number} calls */
    const resumeAfter = (calls) => async () => {
      const { runId, callId } = await pause(
        `${summing('write', calls, 10)} return external_guarded({ n: sum })`,
      )
      return timed(() => mode.resume(runId, { [callId]: true }).then(resultOf), sumBelow(calls))
    }
    return inTurns(rounds, { few: resumeAfter(RESUMED_CALLS), many: resumeAfter(10 * RESUMED_CALLS) })
  },

  async paused() {
    /** @param {number} count */
    async function usageAfter(count) {
      const lane = async () => {
        while (count-- > 0) await pause(`return external_guarded({ n: ${count} })`)
      }
      await Promise.all(Array.from({ length: LANES }, lane))
      for (let pass = 0; pass < 3; pass++) await sleep(300, globalThis.gc?.())
      const { heapUsed, external, rss } = process.memoryUsage()
      return { threads: usageOf(process.pid).threads, heapBytes: heapUsed + external, residentBytes: rss }
    }
    // The first batch lets pools, caches and V8's young generation reach their size.
    const before = await usageAfter(PAUSED_RUNS)
    const after = await usageAfter(PAUSED_RUNS)
    assert.equal((await mode.runs.list({ status: 'paused', limit: 3 * PAUSED_RUNS })).length, 2 * PAUSED_RUNS)
    return {
      threads: after.threads - before.threads,
      heapBytes: (after.heapBytes - before.heapBytes) / PAUSED_RUNS,
      residentBytes: (after.residentBytes - before.residentBytes) / PAUSED_RUNS,
    }
  },
}

/** @typedef {{ [Name in keyof typeof MEASUREMENTS]?: Awaited<ReturnType<(typeof MEASUREMENTS)[Name]>> }} Measured */

console.log(JSON.stringify(await MEASUREMENTS[/** @type {keyof Measured} */ (measurement)]()))
await store.close()

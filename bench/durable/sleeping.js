// `node --expose-gc sleeping.js PATH_OR_URL ROUNDS` measures what a store's sleeping jobs cost, and prints it as JSON.
// It drives the store as a job does, without a program, so that the cost of an engine hides nothing.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { median } from '../lib/statistics.js'
import { SLEEPING_JOBS } from './sizes.js'

const [where, rounds] = [process.argv[2], Number(process.argv[3])]
const store = where.startsWith('postgres:') ? new PostgresStore(where) : new SqliteStore(where)
const tool = 'execute_typescript'
const RECORD = new Uint8Array(1000)
const DAY_MS = 86_400_000
const LANES = 64

/** @param {number} atMs */
async function putToSleep(atMs) {
  const runId = randomUUID()
  const scope = { tool, conversation: runId }
  const commit = { scope, journalId: runId, lease: runId, bytes: RECORD, create: true, release: true }
  const runs = [{ runId, status: /** @type {const} */ ('waiting'), guards: runId }]
  assert.ok(await store.commit({ ...commit, runs, wakeUps: [{ key: runId, atMs }] }))
}

let onWoken = () => {}
const listener = store.listen(tool, async ({ scope, key: runId }) => {
  const lease = randomUUID()
  assert.equal(typeof (await store.acquire(scope, runId, lease)), 'object')
  const runs = [{ runId, status: /** @type {const} */ ('succeeded'), guards: null }]
  assert.ok(await store.commit({ scope, journalId: runId, lease, bytes: RECORD, runs, release: true }))
  onWoken()
})

/** @param {() => Promise<unknown>} work */
async function medianMs(work) {
  const samples = []
  for (let turn = 0; turn < 20 * rounds; turn++) {
    await sleep(5)
    const start = performance.now()
    await work()
    samples.push(performance.now() - start)
  }
  return median(samples)
}

let asleep = 0
/** @param {number} count */
async function measureAmong(count) {
  const lane = async () => {
    while (asleep < count) await putToSleep(Date.now() + DAY_MS + ++asleep)
  }
  await Promise.all(Array.from({ length: LANES }, lane))
  const wakeMs = await medianMs(() =>
    Promise.all([new Promise((resolve) => (onWoken = () => resolve(undefined))), putToSleep(0)]),
  )
  const listMs = await medianMs(() => store.list({ tool, limit: 100 }))
  for (let pass = 0; pass < 3; pass++) await sleep(300, globalThis.gc?.())
  const { heapUsed, external } = process.memoryUsage()
  return { wakeMs, listMs, heapBytes: heapUsed + external }
}

// A listener keeps no process alive.
const alive = setInterval(() => {}, DAY_MS)
await measureAmong(SLEEPING_JOBS.few)
const measured = { few: await measureAmong(SLEEPING_JOBS.few), many: await measureAmong(SLEEPING_JOBS.many) }
/** @typedef {typeof measured} Measured */
console.log(JSON.stringify(measured))
await listener.stop()
await store.close()
clearInterval(alive)

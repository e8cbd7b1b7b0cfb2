// `node --expose-gc sleeping.js ROUNDS STORE STORE` measures what sleeping jobs cost, and prints it as JSON. One store
// gets few and the other many. They are driven as a job does, without a program, so that an engine's cost hides nothing.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { median } from '../lib/statistics.js'
import { SLEEPING_JOBS } from './sizes.js'

const tool = 'execute_typescript'
const RECORD = new Uint8Array(1000)
const DAY_MS = 86_400_000
const LANES = 64
const TURNS = 20 * Number(process.argv[2])

/** @param {string} where A file's path or a database's URL. */
function open(where) {
  const store = where.startsWith('postgres:') ? new PostgresStore(where) : new SqliteStore(where)
  let onWoken = () => {}
  const listener = store.listen(tool, async ({ scope, key: runId }) => {
    const lease = randomUUID()
    assert.equal(typeof (await store.acquire(scope, runId, lease)), 'object')
    const runs = [{ runId, status: /** @type {const} */ ('succeeded'), guards: null }]
    assert.ok(await store.commit({ scope, journalId: runId, lease, bytes: RECORD, runs, release: true }))
    onWoken()
  })

  /** @param {number} atMs */
  async function putToSleep(atMs) {
    const runId = randomUUID()
    const scope = { tool, conversation: runId }
    const commit = { scope, journalId: runId, lease: runId, bytes: RECORD, create: true, release: true }
    const runs = [{ runId, status: /** @type {const} */ ('waiting'), guards: runId }]
    assert.ok(await store.commit({ ...commit, runs, wakeUps: [{ key: runId, atMs }] }))
  }

  return {
    /** @param {number} count */
    async fill(count) {
      const lane = async () => {
        while (count-- > 0) await putToSleep(Date.now() + DAY_MS)
      }
      await Promise.all(Array.from({ length: LANES }, lane))
    },
    wake: () => Promise.all([new Promise((resolve) => (onWoken = () => resolve(undefined))), putToSleep(0)]),
    list: () => store.list({ tool, limit: 100 }),
    close: () => listener.stop().then(() => store.close()),
  }
}

const [few, many] = [open(process.argv[3]), open(process.argv[4])]

/** @param {'wake' | 'list'} work */
async function inTurns(work) {
  const samples = /** @type {number[][]} */ ([[], []])
  for (let turn = 0; turn < 2 * TURNS; turn++) {
    await sleep(10)
    const start = performance.now()
    await [few, many][turn % 2][work]()
    samples[turn % 2].push(performance.now() - start)
  }
  return { few: median(samples[0]), many: median(samples[1]) }
}

async function heapBytes() {
  for (let pass = 0; pass < 3; pass++) await sleep(300, globalThis.gc?.())
  const { heapUsed, external } = process.memoryUsage()
  return heapUsed + external
}

// A listener keeps no process alive.
const alive = setInterval(() => {}, DAY_MS)
await Promise.all([few.fill(SLEEPING_JOBS.few), many.fill(SLEEPING_JOBS.few)])
await inTurns('wake')
const [before, added] = [await heapBytes(), SLEEPING_JOBS.many - SLEEPING_JOBS.few]
await many.fill(added)
const heapOfEach = ((await heapBytes()) - before) / added
const measured = { heapOfEach, wake: await inTurns('wake'), list: await inTurns('list') }
/** @typedef {typeof measured} Measured */
console.log(JSON.stringify(measured))
await Promise.all([few.close(), many.close()])
clearInterval(alive)

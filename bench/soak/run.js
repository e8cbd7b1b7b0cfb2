// Does a soak: mixed runs, several at once, with a reading of the process's resources after each tenth.
import { setTimeout as sleep } from 'node:timers/promises'
import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { createCodeMode } from 'codemode-isolate'
import { harness } from '../lib/runaway-harness.js'
import { usageOf } from '../lib/usage.js'
import { kindOf, mixedRuns, TIMEOUT_MS } from './mix.js'

export const READINGS = 10
/** For the isolates of ended runs to be destroyed. */
const SETTLE_MS = 30

/**
 * @typedef {import('codemode-isolate').CodeModeTransport} Transport
 * @typedef {import('../lib/usage.js').Usage & { runs: number, heapMb: number }} Reading
 * @typedef {{ n: number, kind: string, code: string, got: string }} Fault
 */

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc')

/** Returns how many it has killed. */
function killHelper() {
  const helpers = harness.processTree(process.pid).slice(1)
  if (helpers.length === 0) return 0
  process.kill(helpers[Math.floor(Math.random() * helpers.length)], 'SIGKILL')
  return 1
}

/**
 * Reads while `atOnce` runs wait in a tool, so that every reading finds the pools of threads and helpers full.
 * @param {Transport} transport
 * @param {number} atOnce
 */
async function takeReading(transport, atOnce) {
  /** @type {((value: null) => void)[]} */
  const gates = []
  const wait = { execute: () => new Promise((open) => gates.push(open)) }
  const { tool } = createCodeMode({ tools: { wait }, timeout: TIMEOUT_MS }, transport)
  const runs = Array.from({ length: atOnce }, () => tool.execute({ code: 'return await external_wait()' }))
  const firstEnd = Promise.race(runs)
  do {
    const early = await Promise.race([firstEnd, sleep(SETTLE_MS)])
    if (early) throw new Error(`A run that was to wait for a tool has ended: ${JSON.stringify(early)}`)
  } while (gates.length < atOnce)

  collectGarbage()
  const usage = usageOf(process.pid)
  const heap = getHeapStatistics()
  // The host's heap is judged by what is alive in it. Its young generation grows for minutes under any load.
  const memoryMb = usage.memoryMb - heap.total_physical_size / 2 ** 20
  const reading = { ...usage, memoryMb, heapMb: heap.used_heap_size / 2 ** 20 }
  for (const open of gates) open(null)
  await Promise.all(runs)
  return reading
}

/**
 * @param {object} options
 * @param {Transport} options.transport
 * @param {number} options.runs
 * @param {number} options.atOnce
 * @param {number} [options.killEvery] A helper is killed about once in this many runs.
 * @param {number} [options.patienceMs] After this, an answer counts as lost.
 * @param {(reading: Reading) => void} [options.onReading]
 */
export async function soak({
  transport,
  runs,
  atOnce,
  killEvery = 0,
  patienceMs = TIMEOUT_MS + 5000,
  onReading,
}) {
  const run = mixedRuns(transport)
  /** @type {Fault[]} */
  const faults = []
  /** @type {Reading[]} */
  const readings = []

  /** @param {number} n */
  async function check(n) {
    const { name, code, isRight } = kindOf(n)
    let timer
    const got = await new Promise((resolve) => {
      timer = setTimeout(resolve, patienceMs, 'no answer')
      run(n).then(
        (outcome) => resolve(isRight(outcome, n) ? undefined : JSON.stringify(outcome).slice(0, 400)),
        (error) => resolve(`a rejection: ${error}`),
      )
    })
    clearTimeout(timer)
    if (got) faults.push({ n, kind: name, code: code(n), got })
  }

  let started = 0
  let kills = 0
  /** @type {Set<number>} */
  const underWay = new Set()
  // A run that loses two helpers is rightly taken for the cause, so those up to here must end before the next kill.
  let lastStruck = 0
  const mayKill = () => started >= lastStruck && Math.min(...underWay) > lastStruck
  for (let part = 1; part <= READINGS; part++) {
    const end = Math.round((runs * part) / READINGS)
    const lanes = Array.from({ length: atOnce }, async () => {
      while (started < end) {
        // Not just before a reading, which would catch its successor half built.
        if (killEvery > 0 && Math.random() * killEvery < 1 && end - started > 2 * atOnce && mayKill()) {
          kills += killHelper()
          lastStruck = started + atOnce
        }
        const n = ++started
        underWay.add(n)
        await check(n)
        underWay.delete(n)
      }
    })
    await Promise.all(lanes)
    const reading = { runs: started, ...(await takeReading(transport, atOnce)) }
    readings.push(reading)
    onReading?.(reading)
  }
  return { faults, readings, kills }
}

// One run of 200 writes that meets trouble, and the check that it then recovers.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { newFolder } from '../support.js'
import { MOST_AT_ONCE, openMode, PAY_ALL, readLedger, WRITES } from './world.js'

export const LEASE_MS = 200
const script = fileURLToPath(new URL('host.js', import.meta.url))

export class Trial {
  ledger = join(newFolder(), 'ledger')

  constructor(location, store) {
    writeFileSync(this.ledger, '')
    this.location = location
    this.mode = openMode(store, this.ledger)
  }

  /** `go()` resolves, once the process has ended, to what it sent: `{ outcome, points }`, unless it was killed. */
  async startHost({ onTrouble, maxFileBytes, ...plan } = {}) {
    const argument = JSON.stringify({
      location: this.location,
      ledger: this.ledger,
      leaseMs: LEASE_MS,
      ...plan,
    })
    const child = spawn(process.execPath, ['--no-warnings', script, argument], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      timeout: 120_000,
      killSignal: 'SIGKILL',
    })
    let report = {}
    let handled
    child.on('message', (message) => {
      if (message === 'trouble') handled = onTrouble(child)
      else if (message.outcome) report = message
    })
    const ended = once(child, 'close').then(async ([code, signal]) => {
      await handled
      assert.ok(code === 0 || signal === 'SIGKILL', `The host ended with ${signal ?? code}`)
      return report
    })
    await Promise.race([once(child, 'message'), ended])
    // Only now, since the memory that it shares with its helper counts as a file.
    if (maxFileBytes) execFileSync('prlimit', [`--pid=${child.pid}`, `--fsize=${maxFileBytes}`])
    return { child, go: () => (child.send('go'), ended) }
  }

  async runHost(plan) {
    return (await this.startHost(plan)).go()
  }

  runHere(retryOf) {
    return this.mode.tool.execute({ code: PAY_ALL, retryOf })
  }

  /** The stored run, once no host holds it. */
  async abandonedRun() {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
      const runs = await this.mode.runs.list()
      assert.ok(runs.length <= 1)
      if (runs[0]?.status !== 'running') return runs[0]
    }
    assert.fail('The lease never lapsed')
  }

  /** As an operator would: resume what was interrupted, retry what failed, and start what was never stored. */
  async recover() {
    const run = await this.abandonedRun()
    if (!run) assert.deepEqual(readLedger(this.ledger), [], 'A write started before its run was stored')
    if (!run || run.status === 'failed') return this.runHere(run?.runId)
    const outcome = await this.mode.resume(run.runId, {})
    // A commit that the host had sent before it died may have renewed the lease since.
    return outcome.error?.name === 'BusyError' ? this.recover() : outcome
  }

  /** Gives the number of unknown writes. Each mishap can leave only those unknown that were under way. */
  check(outcome, mishaps = 1) {
    assert.equal(outcome.success, true, JSON.stringify(outcome.error))
    const paid = readLedger(this.ledger)
    assert.deepEqual(
      paid.filter((n, index) => paid.indexOf(n) !== index),
      [],
      'These were paid twice',
    )
    assert.equal(outcome.result.length, WRITES)
    for (const [n, state] of outcome.result.entries()) {
      assert.ok(
        state === 'unknown' || (state === n && paid.includes(n)),
        `Write ${n} was reported as ${state}`,
      )
    }
    const unknown = outcome.result.filter((state) => state === 'unknown').length
    assert.ok(unknown <= mishaps * MOST_AT_ONCE, `${unknown} writes are unknown`)
    return unknown
  }
}

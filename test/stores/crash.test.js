// No write happens twice, whatever befalls a host or its database. For the long version:
//   CRASHES=200 [CRASH_SEED=1] [SMALL_DISK=/an/empty/filesystem] node test/stores/crash.test.js
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { isOnPath } from '../../scripts/lib/project.js'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { LEASE_MS, Trial } from './crash/trial.js'
import { openStore, readLedger, WRITES } from './crash/world.js'
import { newFolder } from './support.js'

const { CRASHES = 3, CRASH_SEED = 1, SMALL_DISK } = process.env
/** How often each of the slower mishaps is tried. */
const MISHAPS = Math.ceil(CRASHES / 10)
const SMALL_DISK_BYTES = 128 * 2 ** 20

const seeded = (below, ...name) =>
  createHash('sha256').update(`${CRASH_SEED} ${name}`).digest().readUInt32BE() % below
/** After the first commit, and with writes still to come. */
const midRun = (...name) => 10 + seeded(2 * WRITES - 100, ...name)

function open(t, location) {
  const store = openStore(location, { leaseMs: LEASE_MS })
  t.after(() => store.close())
  return () => new Trial(location, store)
}

function survivesItsHosts(locate) {
  test(`a host that is killed at ${CRASHES} seeded points`, async (t) => {
    const newTrial = open(t, locate())
    const calm = newTrial()
    const { outcome, points } = await calm.runHost()
    calm.check(outcome, 0)
    const seen = { kills: 0, killedAgain: 0, unknownWrites: 0 }
    for (let index = 0; seen.kills < CRASHES; index++) {
      assert.ok(index < 2 * CRASHES + 10, 'The hosts keep finishing before they are killed')
      const trial = newTrial()
      const crash = async (point, runId) => {
        const trouble = { point, signal: index % 2 ? undefined : 'SIGKILL' }
        return !(await trial.runHost({ runId, trouble, onTrouble: (child) => child.kill('SIGKILL') })).outcome
      }
      if (await crash(1 + seeded(points, 'kill', index))) seen.kills++
      const run = index % 3 === 2 && (await trial.abandonedRun())
      if (run && (await crash(1 + seeded(20, 'again', index), run.runId))) seen.killedAgain++
      seen.unknownWrites += trial.check(await trial.recover(), run ? 2 : 1)
    }
    t.diagnostic(JSON.stringify(seen))
  })

  test('a host that was stopped past its lease wakes up and changes nothing', async (t) => {
    const newTrial = open(t, locate())
    for (let index = 0; index < MISHAPS; index++) {
      const trial = newTrial()
      let recovered
      const { outcome } = await trial.runHost({
        trouble: { point: midRun('stop', index), signal: 'SIGSTOP' },
        onTrouble: async (child) => (recovered = await trial.recover().finally(() => child.kill('SIGCONT'))),
      })
      assert.equal(outcome.success, false)
      trial.check(recovered)
      assert.deepEqual((await trial.recover()).result, recovered.result)
    }
  })

  test('eight processes resume one paused run at once', async (t) => {
    const newTrial = open(t, locate())
    const numbers = [...Array(40).keys()]
    for (let index = 0; index < MISHAPS; index++) {
      const trial = newTrial()
      const code = `return Promise.all([${numbers}].map(async (n) => (await external_payIfApproved({ n })).paid))`
      const { runId, pending } = await trial.mode.tool.execute({ code })
      const decisions = Object.fromEntries(pending.map(({ callId }) => [callId, true]))
      const hosts = await Promise.all(
        Array.from({ length: 8 }, () => trial.startHost({ runId, decisions, leaseMs: 60_000 })),
      )
      const outcomes = (await Promise.all(hosts.map((host) => host.go()))).map(({ outcome }) => outcome)
      assert.deepEqual(
        readLedger(trial.ledger).sort((a, b) => a - b),
        numbers,
      )
      assert.ok(outcomes.some((outcome) => outcome.success))
      for (const { success, result, error } of outcomes) {
        assert.deepEqual(success ? result : error.name, success ? numbers : 'BusyError')
      }
    }
  })
}

const needsSmallDisk = {
  skip: !SMALL_DISK && 'needs SMALL_DISK, a folder on a filesystem of at most 128 MiB',
}

/** Fills SMALL_DISK but for some room, runs the program until it meets the end of that, and clears it again. */
async function runOutOfDisk(newTrial, index) {
  const { blocks, bavail, bsize } = statfsSync(SMALL_DISK)
  assert.ok(blocks * bsize <= SMALL_DISK_BYTES, `${SMALL_DISK} is too large to be filled`)
  const ballast = join(SMALL_DISK, 'ballast')
  writeFileSync(ballast, Buffer.alloc((bavail - seeded(64, 'room', index)) * bsize))
  try {
    for (let runs = 0; runs < 1000; runs++) {
      const trial = newTrial()
      const outcome = await trial.runHere()
      if (outcome.success) continue
      assert.equal(outcome.error.name, 'StoreError')
      return trial
    }
    assert.fail('The disk never filled')
  } finally {
    rmSync(ballast)
  }
}

describe('SqliteStore', () => {
  survivesItsHosts(() => join(newFolder(), 'runs.db'))

  test('a file that can grow no more', { skip: !isOnPath('prlimit') && 'needs prlimit' }, async (t) => {
    for (let index = 0; index < MISHAPS; index++) {
      const trial = open(t, join(newFolder(), 'runs.db'))()
      // Enough for the tables, but not for the whole run.
      const { outcome } = await trial.runHost({ maxFileBytes: 200_000 + seeded(150_000, 'bytes', index) })
      assert.equal(outcome.error?.name, 'StoreError')
      assert.ok(readLedger(trial.ledger).length > 0)
      trial.check(await trial.recover())
    }
  })

  test('a full disk', needsSmallDisk, async (t) => {
    for (let index = 0; index < MISHAPS; index++) {
      await t.test(`with seed ${index}`, async (t) => {
        const folder = mkdtempSync(join(SMALL_DISK, 'sqlite-'))
        const newTrial = open(t, join(folder, 'runs.db'))
        t.after(() => rmSync(folder, { recursive: true }))
        await newTrial().abandonedRun()
        const trial = await runOutOfDisk(newTrial, index)
        trial.check(await trial.recover())
      })
    }
  })
})

describe('PostgresStore', needsPostgres, () => {
  let server
  before(async () => (server = await startPostgres()))
  after(() => server.stop())

  survivesItsHosts(() => server.url)

  test('the server stops or crashes in mid-run, and starts again', async (t) => {
    const newTrial = open(t, server.url)
    const seen = { wentOn: 0, recovered: 0 }
    for (let index = 0; index < 2 * MISHAPS; index++) {
      const trial = newTrial()
      const onTrouble = () => server.halt({ crash: index % 2 === 0 }).then(server.start)
      const { outcome } = await trial.runHost({ trouble: { point: midRun('restart', index) }, onTrouble })
      if (!outcome.success) assert.equal(outcome.error.name, 'StoreError')
      seen[outcome.success ? 'wentOn' : 'recovered']++
      trial.check(await trial.recover())
    }
    t.diagnostic(JSON.stringify(seen))
  })

  test('a full disk', needsSmallDisk, async (t) => {
    const cramped = await startPostgres({ parent: SMALL_DISK })
    t.after(() => cramped.stop())
    const newTrial = open(t, cramped.url)
    await newTrial().abandonedRun()
    for (let index = 0; index < MISHAPS; index++) {
      const trial = await runOutOfDisk(newTrial, index)
      // With no room for its log, the server gives up.
      await cramped.halt({ crash: true })
      await cramped.start()
      trial.check(await trial.recover())
    }
  })
})

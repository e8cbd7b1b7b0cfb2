// Hosts that are killed while they undo a run.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { chanceFrom, seeds, withSeed } from '../support/seeded.js'
import { hostIn } from './undo-host.js'

const HOST = fileURLToPath(new URL('undo-host.js', import.meta.url))
const ORDERS = [0, 1, 2, 3, 4, 5]
/** Before and after its intent, its own work, and before and after the commit of its end. */
const STEPS_PER_UNDO = 5

async function onceFree(act) {
  for (;;) {
    try {
      return await act()
    } catch (error) {
      if (error.name !== 'BusyError') throw error
      await sleep(50)
    }
  }
}

async function check(t, seed) {
  const folder = mkdtempSync(join(tmpdir(), 'undo-'))
  const { mode, store } = hostIn(folder)
  t.after(async () => (await store.close(), rmSync(folder, { recursive: true })))
  writeFileSync(join(folder, 'undone'), '')
  const undone = () => readFileSync(join(folder, 'undone'), 'utf8').split('\n').filter(Boolean).map(Number)
  const { runId } = await mode.tool.execute({
    code: `for (const order of [${ORDERS}]) await external_pay({ order })`,
  })

  const { below } = chanceFrom(seed)
  for (let kills = 0; kills < 2; kills++) {
    const { signal, stderr } = spawnSync(process.execPath, [
      HOST,
      folder,
      runId,
      1 + below(2 * STEPS_PER_UNDO),
    ])
    assert.equal(signal, 'SIGKILL', String(stderr))
    // Takes the lease once it has lapsed, and changes nothing.
    await assert.rejects(
      onceFree(() => mode.runs.settle(runId, 'none', { state: 'done' })),
      { name: 'NotFoundError' },
    )
  }
  const report = await mode.undo(runId)
  assert.equal(new Set(undone()).size, undone().length, `twice: ${undone()}`)
  for (const { args } of report.undone) assert.ok(undone().includes(args.order))
  assert.ok(report.failed.length <= 2)

  for (const { args, undo } of report.failed)
    await mode.runs.settle(runId, undo.callId, { state: undone().includes(args.order) ? 'done' : 'failed' })
  assert.equal((await mode.undo(runId)).undone.length, ORDERS.length)
  assert.deepEqual(undone().sort(), ORDERS)
}

test('an undo that is killed at seeded points and run again undoes each write once', async (t) => {
  for (const seed of seeds(4)) await withSeed(seed, () => check(t, seed))
})

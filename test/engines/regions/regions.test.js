// A run that paused in one time zone and locale goes on in another. With `SEEDS` it pauses at each call in turn.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, describe, test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { racesFrom } from '../../durable/seeded.js'
import { failing, resultIn } from '../../durable/support.js'
import { E2B_SKIP } from '../../support/e2b-stand-in.js'
import { seeds, withSeed } from '../../support/seeded.js'

const HOST = fileURLToPath(new URL('./host.js', import.meta.url))
const KOLKATA = { TZ: 'Asia/Kolkata', LC_ALL: 'de_CH.UTF-8' }
const LIMA = { TZ: 'America/Lima', LC_ALL: 'sv_SE.UTF-8' }
const REGIONAL = `[new Date(0).getHours(), new Date(2030, 6, 1).getTime(), new Date(0).toLocaleString(), (1234567.5).toLocaleString(),
  new Intl.DateTimeFormat(undefined, { dateStyle: 'long', timeStyle: 'short' }).format(0), 'ä'.localeCompare('z'),
  Temporal.Now.timeZoneId()]`

const folder = mkdtempSync(join(tmpdir(), 'regions-'))
after(() => rmSync(folder, { recursive: true }))

async function onHost(region, job) {
  const env = { PATH: process.env.PATH, ...region }
  const args = ['--no-node-snapshot', HOST, JSON.stringify(job)]
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout)
}

/** Gives the job of resuming, and what the tools did before the pauses. */
async function pauseInKolkata(name, seed) {
  const job = { name, path: join(folder, `${name}-${seed}.db`), ...racesFrom(seed, [REGIONAL]) }
  const all = Array.from({ length: job.calls }, (_, n) => n + 1)
  job.pauses = process.env.SEEDS ? all : [Math.ceil(job.calls / 2), job.calls]
  const before = await onHost(KOLKATA, job)
  return { job: { ...job, paused: before.map(({ outcome }) => failing(outcome, 'Paused')) }, before }
}

function checkResumes(job, before, afterwards) {
  afterwards.forEach(({ outcome, did }, at) => {
    const calls = [...before[at].did, ...did].map(([, args]) => args)
    const { views } = resultIn(outcome)
    assert.deepEqual(
      views,
      calls.flatMap(({ view }) => (view ? [view] : [])),
    )
    assert.deepEqual(
      calls.map(({ n }) => n).sort((a, b) => a - b),
      Array.from({ length: job.calls }, (_, n) => n + 1),
    )
    for (const view of views) assert.deepEqual(view[2], views[0][2])
    // E2B's machine has a zone of its own.
    if (job.name !== 'e2b') assert.equal(views[0][2][0], 5)
  })
}

describe('a seeded program that has paused goes on in another region', { concurrency: 2 }, () => {
  for (const name of ['process', 'quickjs', 'stdio', 'e2b']) {
    test(name, { skip: name === 'e2b' && E2B_SKIP }, async () => {
      for (const seed of seeds(1))
        await withSeed(seed, async () => {
          const { job, before } = await pauseInKolkata(name, seed)
          checkResumes(job, before, await onHost(LIMA, job))
        })
    })
  }

  test('the isolate, which has the region of its process, leaves the run for a host that can', async () => {
    const { job, before } = await pauseInKolkata('isolate', 1)
    for (const { outcome, did } of await onHost(LIMA, job)) {
      assert.match(failing(outcome, 'ReplayError').error.message, /Asia\/(Kolkata|Calcutta)/)
      assert.deepEqual(did, [])
    }
    checkResumes(job, before, await onHost(LIMA, { ...job, name: 'process' }))
  })
})

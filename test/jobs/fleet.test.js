// Three hosts on one store run jobs with writes, sleeps and signals, while they are drained, killed and replaced at
// seeded moments. `JOBS=300 SEED=2 node test/jobs/fleet.test.js` is the long version.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { newFolder } from '../stores/support.js'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { chanceFrom, seeds } from '../support/seeded.js'
import { openMode, RATE } from './fleet/mode.js'
import { nap } from './support.js'

const JOBS = Number(process.env.JOBS ?? 24)
const UPSETS = Math.max(2, Math.round(JOBS / 30))
const STEPS = ['first', 'left', 'right', 'last']

/** Gives the steps whose outcome it could not learn. */
const programOf = (job, sleepMs) => `const unknown = []
  const pay = (step) => external_pay({ job: 'job-${job}', step }).catch((error) => {
    if (error.name !== 'UnknownOutcomeError') throw error
    unknown.push(step)
  })
  await pay('first'); ${nap(sleepMs)}
  await Promise.all([pay('left'), pay('right')])
  const got = await waitFor('go')
  await pay('last')
  return { job: ${job}, got, unknown }`

async function trial(t, where, signals) {
  const { below } = chanceFrom(seeds(1)[0])
  const logPath = join(newFolder(), 'log')
  writeFileSync(logPath, '')
  const logged = (key) =>
    readFileSync(logPath, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => key in entry)
  async function startHost() {
    const host = fork(new URL('fleet/host.js', import.meta.url), [where, logPath], {
      execArgv: ['--no-warnings'],
    })
    t.after(() => host.kill('SIGKILL'))
    await once(host, 'message')
    return host
  }
  const hosts = await Promise.all([0, 1, 2].map(startHost))
  // It only sends signals.
  const { mode, store } = openMode(where, logPath)
  await mode.drain()
  t.after(() => store.close())

  const jobs = Array.from({ length: JOBS }, (_, job) => ({
    code: programOf(job, below(3000)),
    chat: `chat ${job >> 1}`,
    signalAfterMs: below(UPSETS * 1500),
  }))
  const moments = Array.from({ length: UPSETS }, (_, index) => ({
    afterMs: 100 + below(1000),
    place: below(3),
    signal: signals[index % signals.length],
  }))
  await Promise.all(
    hosts.map(async (host, place) => {
      const share = jobs.filter((_, index) => index % 3 === place)
      host.send(share)
      for (const [index, runId] of (await once(host, 'message'))[0].entries()) share[index].runId = runId
    }),
  )
  const signalling = Promise.all(
    jobs.map(async ({ runId, chat, signalAfterMs }, job) => {
      await sleep(signalAfterMs)
      await mode.runs.signal(runId, 'go', job, { chat })
    }),
  )
  for (const { afterMs, place, signal } of moments) {
    await sleep(afterMs)
    hosts[place].kill(signal)
    await once(hosts[place], 'exit')
    hosts[place] = await startHost()
  }
  await signalling
  const outcomes = () => new Map(logged('outcome').map(({ outcome }) => [outcome.runId, outcome]))
  while (outcomes().size < JOBS) await sleep(200, undefined, { signal: t.signal })

  const [heard, writes] = [outcomes(), logged('write')]
  const chatOf = new Map(writes.map(({ write, chat }) => [write, chat]))
  assert.equal(chatOf.size, writes.length, 'a write was made twice')
  let unknown = 0
  for (const [job, { runId, chat }] of jobs.entries()) {
    const { error, result } = heard.get(runId)
    assert.deepEqual(error ?? [result.job, result.got], [job, job])
    for (const step of STEPS)
      if (!result.unknown.includes(step)) assert.equal(chatOf.get(`job-${job} ${step}`), chat)
    unknown += result.unknown.length
  }
  const starts = writes.map(({ at }) => at).sort((a, b) => a - b)
  for (const [index, start] of starts.slice(RATE.calls).entries())
    assert.ok(start - starts[index] >= RATE.perMs - 1, `write ${index + RATE.calls} broke the rate`)
  t.diagnostic(`${writes.length} writes, ${unknown} unknown, ${logged('outcome').length} outcomes heard`)
  assert.deepEqual(logged('error'), [])
  return unknown
}

const STORES = {
  SQLite: [{}, async () => join(newFolder(), 'runs.db')],
  PostgreSQL: [
    needsPostgres,
    async (t) => {
      const server = await startPostgres()
      t.after(() => server.stop())
      return server.url
    },
  ],
}
const timeout = 120_000 + 2000 * JOBS

for (const [name, [needs, newPlace]] of Object.entries(STORES)) {
  describe(`${JOBS} jobs on ${name}`, needs, () => {
    // The short version has each kind of upset on one store.
    if (process.env.JOBS || name === 'SQLite')
      test('drains leave no write unknown', { timeout }, async (t) => {
        assert.equal(await trial(t, await newPlace(t), ['SIGTERM']), 0)
      })
    if (process.env.JOBS || name === 'PostgreSQL')
      test('every job ends once though hosts are killed', { timeout }, async (t) => {
        await trial(t, await newPlace(t), ['SIGKILL', 'SIGTERM'])
      })
  })
}

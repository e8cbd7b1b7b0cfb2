// Jobs whose host drains, closes, lacks their tools, or loses its store or its helper.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore, ProcessCodeModeTransport } from 'codemode-isolate'
import { processTree } from '../system/runaway/harness.js'
import { DAY_MS, gate, nap, newWorld, openHost, skipTime, until } from './support.js'

const hastyWorld = () => newWorld(new MemoryStore({ leaseMs: 2000 }))
const TWO_WRITES = 'const reply = await external_slow(); await external_send({ reply }); return reply'

test('a drain lets a write finish, starts no other, and hands the run to another host', async (t) => {
  const slow = gate()
  const first = openHost(t, { tools: { slow } })
  const answer = first.run(TWO_WRITES)
  await until(() => slow.calls === 1)
  const draining = first.mode.drain({ graceMs: 60_000 })
  assert.equal((await first.run('return 1')).error.name, 'BusyError')
  await assert.rejects(first.mode.start({ code: 'return 1' }), { name: 'BusyError' })
  slow.open('done')
  await draining
  const { error, runId } = await answer
  assert.deepEqual([error.name, await first.statusOf(runId), first.sent], ['Running', 'interrupted', []])

  const { outcomeOf } = openHost(t, { world: first.world, tools: { slow } })
  assert.deepEqual(
    [(await outcomeOf(runId)).result, slow.calls, first.sent],
    ['done', 1, [{ reply: 'done' }]],
  )
})

test('drains use up no tries', async (t) => {
  const slow = gate({ readOnly: true })
  let host = openHost(t, { tools: { slow } })
  const { runId } = await host.mode.start({ code: TWO_WRITES })
  for (let calls = 1; calls <= 8; calls++) {
    await until(() => slow.calls === calls)
    await host.mode.drain()
    host = openHost(t, { world: host.world, tools: { slow } })
  }
  slow.open('done')
  assert.equal((await host.outcomeOf(runId)).result, 'done')
})

test('without jobs a drain leaves a run to be resumed, and a write past the grace unknown', async () => {
  const [slow, stuck] = [gate(), gate()]
  const config = { tools: { slow, stuck, send: { execute: () => 'sent' } }, store: new MemoryStore() }
  const mode = createCodeMode(config)
  const answers = [TWO_WRITES, 'await external_stuck()'].map((code) => mode.tool.execute({ code }))
  await until(() => slow.calls + stuck.calls === 2)
  const draining = mode.drain({ graceMs: 100 })
  slow.open('done')
  await draining
  const outcomes = await Promise.all(answers)
  assert.deepEqual(
    outcomes.map(({ writes }) => writes[0].state),
    ['done', 'unknown'],
  )
  assert.deepEqual(
    [(await createCodeMode(config).resume(outcomes[0].runId, {})).result, slow.calls],
    ['done', 1],
  )
  await assert.rejects(mode.drain({ grace: 1 }), /Did you mean "graceMs"/)
})

test('a host that lacks a tool leaves the job for one that has it, however often it looks', async (t) => {
  const skip = skipTime(t)
  const tools = { extra: { execute: () => 'extra' } }
  const first = openHost(t, { tools })
  const { runId } = await first.run(`${nap(DAY_MS)} return external_extra()`)
  await first.mode.drain()
  const { errors, mode } = openHost(t, { world: first.world })
  skip(DAY_MS)
  await until(() => (skip(60_000), errors.length > 7))
  await mode.drain()
  const [listed] = await mode.runs.list()
  assert.deepEqual([listed.status, listed.error.name], ['waiting', 'ReplayError'])
  assert.match(errors[0].message, /uses extra/)
  skip(60_000)
  assert.equal((await openHost(t, { world: first.world, tools }).outcomeOf(runId)).result, 'extra')
})

test('a job that no host can go on with fails at maxMs', async (t) => {
  const skip = skipTime(t)
  const first = openHost(t, { tools: { extra: { execute() {} } } })
  const { runId } = await first.run(`${nap(DAY_MS)} return external_extra()`)
  await first.mode.drain()
  skip(31 * DAY_MS)
  assert.match(
    (await openHost(t, { world: first.world }).outcomeOf(runId)).error.message,
    /No host .* uses extra/,
  )
})

function withOutages(store) {
  const outage = { isOn: false }
  const { commit } = MemoryStore.prototype
  store.commit = (change) => (outage.isOn ? Promise.reject(new Error('down')) : commit.call(store, change))
  return outage
}

test('a store that fails interrupts a job, which goes on afterwards', async (t) => {
  const world = hastyWorld()
  const outage = withOutages(world.store)
  const slow = gate()
  const { run, outcomeOf, sent } = openHost(t, { world, tools: { slow } })
  const answer = run(TWO_WRITES)
  await until(() => slow.calls === 1)
  outage.isOn = true
  slow.open('done')
  const { error, runId } = await answer
  assert.deepEqual([error.name, sent], ['Running', []])
  outage.isOn = false
  assert.deepEqual([(await outcomeOf(runId)).result, slow.calls, sent.length], ['done', 1, 1])
})

test('a run that the store never took has failed, and is never woken', async (t) => {
  const world = hastyWorld()
  const outage = withOutages(world.store)
  const { mode, run } = openHost(t, { world })
  outage.isOn = true
  assert.equal((await run(`${nap(DAY_MS)} await external_send({})`)).error.name, 'StoreError')
  await assert.rejects(mode.start({ code: 'await external_send({})' }), { name: 'StoreError' })
  outage.isOn = false
  await until(async () => (await mode.runs.list()).length === 2)
  assert.deepEqual(
    [(await mode.runs.list()).map(({ status }) => status), world.sent],
    [['failed', 'failed'], []],
  )
})

/** Only between tries. Leases are renewed in real time, so a fast clock would take one from a try under way. */
async function shortenBackoff(skip, statusOf, runId) {
  if ((await statusOf(runId)) === 'interrupted') skip(200)
}

test('a job that loses its engine every time fails after five tries, and harms no other', async (t) => {
  const skip = skipTime(t)
  const transport = new ProcessCodeModeTransport()
  t.after(() => transport.close())
  let closings = 0
  const tools = {
    crash: { readOnly: true, execute: () => (closings++, transport.close(), new Promise(() => {})) },
  }
  const { mode, outcomeOf, statusOf, reaches, sent, heard } = openHost(t, { tools, transport })
  const bystander = await mode.start({ code: `return waitFor('go')` })
  await reaches(bystander.runId, 'waiting')
  const { runId } = await mode.start({ code: 'await external_send({}); await external_crash()' })
  await until(async () => (await shortenBackoff(skip, statusOf, runId), heard.length > 0))
  const { error, writes } = await outcomeOf(runId)
  assert.match(error.message, /given up after 5 tries/)
  assert.deepEqual([closings, writes.length, sent.length], [6, 1, 1])
  await mode.runs.signal(bystander.runId, 'go', 'unharmed')
  assert.equal((await outcomeOf(bystander.runId)).result, 'unharmed')
})

test(
  'so does one whose helper is killed whenever it computes',
  { skip: process.platform !== 'linux' && 'needs /proc' },
  async (t) => {
    const skip = skipTime(t)
    const transport = new ProcessCodeModeTransport()
    t.after(() => transport.close())
    const { mode, outcomeOf, statusOf, reaches, sent, heard } = openHost(t, { transport })
    const bystander = await mode.start({ code: `return waitFor('go')` })
    await reaches(bystander.runId, 'waiting')
    const { runId } = await mode.start({ code: 'await external_send({}); for (;;) {}' })
    await until(async () => {
      if (sent.length > 0 && transport.stats().live > 0) {
        await sleep(100)
        for (const pid of processTree(process.pid).slice(1)) process.kill(pid, 'SIGKILL')
      }
      await shortenBackoff(skip, statusOf, runId)
      return heard.length > 0
    })
    assert.match((await outcomeOf(runId)).error.message, /given up after 5 tries/)
    assert.equal(sent.length, 1)
    await mode.runs.signal(bystander.runId, 'go', 'unharmed')
    assert.equal((await outcomeOf(bystander.runId)).result, 'unharmed')
  },
)

/** A store whose journals read as `change` makes them, once it is set. */
class AlteredStore extends MemoryStore {
  change = (text) => text
  #altered(stored) {
    if (typeof stored !== 'object') return stored
    return { ...stored, bytes: Buffer.from(this.change(Buffer.from(stored.bytes).toString())) }
  }
  read = async (...given) => this.#altered(await super.read(...given))
  acquire = async (...given) => this.#altered(await super.acquire(...given))
}

async function sleepingJob(t) {
  const host = openHost(t, { world: newWorld(new AlteredStore()) })
  const { runId } = await host.run(
    `await external_send({ n: 1 }); ${nap(DAY_MS)} await external_send({ n: 2 })`,
  )
  return { ...host, runId, listed: async () => (await host.mode.runs.list())[0] }
}

const damage = (text) => text.replace('external_send', 'external_sent')

test('a job whose record is damaged fails when it wakes, and is not tried again', async (t) => {
  const skip = skipTime(t)
  const { store, runId, outcomeOf, listed, errors, heard, sent } = await sleepingJob(t)
  store.change = damage
  skip(DAY_MS)
  const { success, error } = await outcomeOf(runId)
  assert.deepEqual([success, error.name], [false, 'StoreError'])
  assert.match(error.message, /is damaged.*check them before you make them again/)
  skip(DAY_MS)
  await sleep(300)
  const { status, error: shown } = await listed()
  assert.deepEqual([status, shown, errors.length, heard.length, sent], ['failed', error, 1, 1, [{ n: 1 }]])
})

test('cancelling a job whose record is damaged ends it, and says so', async (t) => {
  const { store, mode, runId, listed } = await sleepingJob(t)
  store.change = damage
  await assert.rejects(mode.runs.cancel(runId), { name: 'StoreError', message: /is damaged/ })
  assert.equal((await listed()).status, 'failed')
})

test('a job that a newer release has stored waits for a host that can read it', async (t) => {
  const skip = skipTime(t)
  const { store, runId, outcomeOf, listed, errors, sent } = await sleepingJob(t)
  store.change = (text) => text.replace(/\d+/, '99')
  skip(DAY_MS)
  await until(() => errors.length > 0)
  assert.match(errors[0].message, /only a newer release/)
  assert.equal((await listed()).status, 'waiting')
  store.change = (text) => text
  assert.deepEqual([(await outcomeOf(runId)).success, sent], [true, [{ n: 1 }, { n: 2 }]])
})

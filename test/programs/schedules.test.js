// Saved programs that start by themselves.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { DAY_MS, nap, newWorld, openHost, skipTime, until } from '../jobs/support.js'
import { needsPostgres, startPostgres } from '../support/postgres.js'

const CHAT = { chat: 'books' }
const CLOSE = {
  code: 'return external_send(input)',
  description: 'Closes the books.',
  inputSchema: { required: ['unit'] },
}
const DAILY = { cron: '0 9 * * *', timeZone: 'Asia/Kolkata', input: { unit: 'north' } }

async function twoHostsFireOnce(t, openStore) {
  const world = newWorld(openStore())
  const hosts = [world.store, openStore()].map((store) => openHost(t, { world: { ...world, store } }))
  await hosts[0].mode.programs.save('close', CLOSE, CHAT)
  // One moment of the year, which stays ahead however slowly the two hosts set it.
  const at = new Date(Date.now() + 4000)
  const cron = [
    at.getUTCSeconds(),
    at.getUTCMinutes(),
    at.getUTCHours(),
    at.getUTCDate(),
    at.getUTCMonth() + 1,
    '*',
  ].join(' ')
  for (const { mode } of hosts)
    await mode.programs.schedule('close', { cron, input: { unit: 'north' } }, CHAT)
  await until(() => world.heard.length > 0)
  for (const { mode } of hosts) await mode.drain()
  assert.deepEqual([world.sent, world.errors], [[{ unit: 'north' }], []])
  assert.deepEqual([world.heard[0].result, world.heard[0].chat], ['sent', 'books'])
}

test('a schedule fires once across two hosts, on SQLite', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'schedules-'))
  const stores = []
  await twoHostsFireOnce(t, () => stores[stores.push(new SqliteStore(join(folder, 'runs.db'))) - 1])
  for (const store of stores) await store.close()
  rmSync(folder, { recursive: true })
})

test('and on PostgreSQL', needsPostgres, async (t) => {
  const { url, stop } = await startPostgres()
  t.after(stop)
  const stores = []
  await twoHostsFireOnce(t, () => stores[stores.push(new PostgresStore(url)) - 1])
  for (const store of stores) await store.close()
})

test('missed times lead to one run, also when a host sets the schedule again, and a repeated wake-up to none', async (t) => {
  const skip = skipTime(t)
  const world = newWorld()
  const first = openHost(t, { world }).mode
  await first.programs.save('close', CLOSE, CHAT)
  const { next } = await first.programs.schedule('close', DAILY, CHAT)
  assert.match(next.toISOString(), /T03:30:00/)
  await first.drain()
  skip(3 * DAY_MS)
  await first.programs.schedule('close', DAILY, CHAT)

  const listen = world.store.listen.bind(world.store)
  const moves = []
  world.store.listen = (tool, handler, options) =>
    listen(
      tool,
      tool.endsWith('schedules')
        ? async (due) => (await handler(due), moves[moves.push(await handler(due)) - 1])
        : handler,
      options,
    )
  const { programs } = openHost(t, { world }).mode
  await until(() => moves.length === 1 && world.heard.length > 0)
  assert.deepEqual([world.sent.length, moves[0].atMs], [1, next.getTime() + 3 * DAY_MS])
  assert.deepEqual((await programs.list(CHAT))[0].schedule, DAILY)
})

test('a schedule ends with unschedule, with its program, and with its conversation', async (t) => {
  const { mode } = openHost(t)
  for (const end of [
    async () => assert.equal(await mode.programs.unschedule('close', CHAT), true),
    () => mode.programs.delete('close', CHAT),
    () => mode.erase(CHAT),
  ]) {
    await mode.programs.save('close', CLOSE, CHAT)
    await mode.programs.schedule('close', DAILY, CHAT)
    assert.equal(await mode.programs.unschedule('close', { chat: 'other' }), false)
    await end()
    assert.equal(await mode.programs.unschedule('close', CHAT), false)
  }
})

test('a schedule that could never start its program is refused', async (t) => {
  const { programs } = openHost(t).mode
  await programs.save('close', CLOSE, CHAT)
  for (const [name, change, message] of [
    ['close', { cron: 'daily' }, /cron "daily" is no pattern/],
    ['close', { cron: '0 0 30 2 *' }, /names no time to come/],
    ['close', { timeZone: 'Paris' }, /timeZone must be/],
    ['close', { input: {} }, /\/unit is required/],
    ['close', { timezone: 'UTC' }, /Did you mean "timeZone"/],
    ['open', {}, /no program "open"/],
  ]) {
    await assert.rejects(programs.schedule(name, { ...DAILY, ...change }, CHAT), message)
  }
  const withoutJobs = createCodeMode({ tools: [], store: new MemoryStore() })
  await assert.rejects(withoutJobs.programs.schedule('close', DAILY), /needs a code mode with `jobs`/)
})

test('a sleeping job that is undone does not wake to go on', async (t) => {
  const skip = skipTime(t)
  const undone = []
  const tools = { book: { execute: () => 'booked', undo: () => void undone.push(1) } }
  const first = openHost(t, { tools })
  const code = `await external_book({}); await new Promise((go) => setTimeout(go, ${DAY_MS})); await external_send({})`
  const { runId } = await first.mode.start({ code })
  await first.reaches(runId, 'waiting')
  await first.mode.undo(runId)
  const later = await first.mode.start({ code: nap(1.5 * DAY_MS) })
  await first.reaches(later.runId, 'waiting')
  skip(2 * DAY_MS)
  const second = openHost(t, { tools, world: first.world })
  await second.outcomeOf(later.runId)
  await second.mode.drain()
  assert.match((await first.mode.runs.wait(runId)).error.message, /undone/)
  assert.deepEqual([undone, first.sent, first.errors], [[1], [], []])
})

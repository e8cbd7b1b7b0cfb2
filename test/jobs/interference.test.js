// What the application may do to a job from outside while it works or sleeps.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { DAY_MS, gate, nap, openHost, skipTime, until } from './support.js'

for (const way of ['start', 'execute']) {
  test(`a run of an erased conversation leaves nothing behind: ${way}`, async (t) => {
    const look = gate({ readOnly: true })
    const { mode, sent, heard } = openHost(t, { tools: { look } })
    const code = `await saveValue('k', await external_look()); await external_send({ n: 1 })`
    const answer = way === 'start' ? mode.start({ code }) : mode.tool.execute({ code })
    await until(() => look.calls === 1)
    await mode.erase()
    look.open('private')
    if (way === 'execute') assert.match((await answer).error.message, /erased/)
    await mode.drain()
    assert.deepEqual([await mode.values.list(), await mode.runs.list(), sent, heard], [[], [], [], []])
  })
}

test('a code mode without jobs leaves a sleeping job as it was', async (t) => {
  const { run, reaches, store, statusOf } = openHost(t)
  const { runId } = await run(nap(DAY_MS))
  await reaches(runId, 'waiting')
  const { error } = await createCodeMode({ tools: {}, store, conversation: () => 'chat' }).resume(runId, {})
  assert.deepEqual([error.name, await statusOf(runId)], ['ReplayError', 'waiting'])
})

test('a program that is sent again before its first write is the same job, unless `repeat` says otherwise', async (t) => {
  const skip = skipTime(t)
  const { mode, run, sent, outcomeOf } = openHost(t)
  const code = `${nap(DAY_MS)} await external_send({ n: 1 })`
  const [first, again] = [await run(code), await run(code)]
  assert.deepEqual([again.error.name, again.runId], ['Running', first.runId])
  const elsewhere = await run(code, { chat: 'other' })
  skip(DAY_MS / 2)
  const repeat = JSON.parse(/\{.*\}/.exec(again.error.message)[0])
  const meant = await mode.tool.execute({ code, ...repeat })
  skip(DAY_MS / 2 + 1000)
  for (const { runId } of [first, elsewhere]) await outcomeOf(runId)
  assert.equal(sent.length, 2)
  skip(DAY_MS / 2)
  await outcomeOf(meant.runId)
  assert.equal(sent.length, 3)
})

test('while the store cannot say whether it is a job already, a program is not started', async (t) => {
  const { mode, store, run } = openHost(t)
  const code = `${nap(DAY_MS)} await external_send({})`
  await run(code)
  t.mock.method(store, 'list', () => Promise.reject(new Error('down')), { times: 1 })
  assert.equal((await run(code)).error.name, 'StoreError')
  assert.equal((await mode.runs.list()).length, 1)
})

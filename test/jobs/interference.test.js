// What the application may do to a job from outside while it works or sleeps.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { DAY_MS, gate, nap, openHost, until } from './support.js'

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

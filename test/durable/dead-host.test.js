// Another host goes on with a run whose own has died in the middle of its writes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { gate } from '../support/code-mode.js'
import { eventually } from '../support/sandbox.js'
import { atFirst, CHAT, durable, failing, lostReply, resultIn, watchedStore } from './support.js'

/** Runs `code` until each tool of `lastTools` is at work, and then takes its lease away. */
async function orphan(tools, code, lastTools) {
  const store = new MemoryStore()
  const holders = []
  const dying = watchedStore((name, call, [request]) => {
    if (name === 'commit') holders.push(request)
    return call()
  }, store)
  const { run, config, count } = durable(tools, { store: dying })
  const old = run(code)
  await eventually(() => lastTools.every((tool) => count(tool) === 1))
  await store.commit({ ...holders.at(-1), bytes: new Uint8Array(), runs: [], release: true })

  const survivor = createCodeMode({ ...config, store })
  const [{ runId }] = await survivor.runs.list({ status: 'interrupted' }, CHAT)
  return { old, survivor, runId, count }
}

test('resume recovers a run whose host died, and fences that host out', async () => {
  const stuck = gate()
  const tools = {
    log: {},
    safe: { idempotent: true, execute: atFirst(() => stuck.opened) },
    risky: { execute: atFirst(() => stuck.opened, lostReply) },
  }
  const code = `await external_log({ n: 1 })
    const replies = await Promise.all([external_safe(), external_risky().catch((e) => e.name)])
    await external_log({ n: 2 }); return replies`
  const { old, survivor, runId, count } = await orphan(tools, code, ['safe', 'risky'])
  assert.deepEqual(resultIn(await survivor.resume(runId, {}, CHAT)), ['ok', 'UnknownOutcomeError'])
  stuck.open('late')
  assert.equal((await old).success, false)
  assert.deepEqual([count('log'), count('safe'), count('risky')], [2, 2, 1])
})

/** The intent of `log` is committed when `pay` has returned, and its reply is not there yet. */
async function orphanAfterReturn(t, onError) {
  const [returned, stuck] = [gate(), gate()]
  const pay = () => {
    returned.open()
    return new ReadableStream({ pull: (stream) => stuck.opened.then(() => stream.close()) })
  }
  const tools = {
    pay: { execute: atFirst(pay) },
    getReady: { execute: () => returned.opened },
    log: { idempotent: true, execute: atFirst(() => stuck.opened) },
  }
  const code = `const paying = external_pay({ order: 1 }).catch(${onError})
    await external_getReady({}); await external_log({}); return paying`
  const { old, ...rest } = await orphan(tools, code, ['log'])
  t.after(() => (stuck.open(), old))
  return { code, ...rest }
}

test('a write that had returned, but whose reply was not stored, throws as any other under way', async (t) => {
  const { survivor, runId, count } = await orphanAfterReturn(t, '(e) => [e.name, e.message]')
  const [name, message] = resultIn(await survivor.resume(runId, {}, CHAT))
  assert.equal(name, 'UnknownOutcomeError')
  assert.match(message, /^pay took effect/)
  assert.equal(count('pay'), 1)
})

test('a program that tries it again does not make it twice', async (t) => {
  const { survivor, runId, count } = await orphanAfterReturn(t, '() => external_pay({ order: 1 })')
  failing(await survivor.resume(runId, {}, CHAT), 'UnknownOutcomeError')
  assert.equal(count('pay'), 1)
})

test('nor does a retry, which is told that the reply was lost', async (t) => {
  const { survivor, runId, count, code } = await orphanAfterReturn(t, '(e) => e.name')
  assert.equal(resultIn(await survivor.tool.execute({ code, retryOf: runId }, CHAT)), 'LostReplyError')
  assert.equal(count('pay'), 1)
})

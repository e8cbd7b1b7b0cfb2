// Checks of version 2: guards, summaries, paging, waiting runs, kept values and erasure.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { RunChange } from '../store.js'
import { BRIEF_MS, bytesOf, eventually, times, type Check, type Trial } from './trial.js'

const AWKWARD = 'Łódź \0 \ud800 😀 "\\ %_'

/** Makes a journal with one run, and keeps its lease. */
async function begin(t: Trial, change: RunChange): Promise<void> {
  assert.equal(await t.commit(change.runId, 'start', { create: true, runs: [change] }), true)
}

const change = (t: Trial, run: RunChange) => t.commit(run.runId, '', { runs: [run] })
const stored = async (t: Trial, runId: string) => (await t.store.read(t.scope, runId))!.run

export const AUDIT_CHECKS: Check[] = [
  {
    name: 'guards and a summary are kept until a commit changes them',
    async run(t) {
      const summary = { error: { name: 'Error', message: AWKWARD }, writes: 2, other: [null] }
      await begin(t, { runId: 'a', status: 'running', guards: AWKWARD, summary })
      await change(t, { runId: 'a', status: 'failed' })
      for (const run of [await stored(t, 'a'), ...(await t.store.list({ ...t.scope, limit: 1 }))])
        assert.deepEqual([run.guards, run.summary], [AWKWARD, summary])
      assert.deepEqual(await t.listed({ guards: AWKWARD }), ['a'])

      await change(t, { runId: 'a', status: 'failed', guards: '', summary: {} })
      assert.deepEqual([await t.listed({ guards: AWKWARD }), await t.listed({ guards: '' })], [[], ['a']])
      await t.commit('a', '', {
        runs: [
          { runId: 'a', status: 'failed', guards: null },
          { runId: 'b', status: 'running', guards: '' },
          { runId: 'c', status: 'running' },
        ],
      })
      const { guards, summary: last } = await stored(t, 'a')
      assert.deepEqual([guards, last], [undefined, {}])
      assert.deepEqual([await t.listed({ guards: '' }), await t.listed()], [['b'], ['c', 'b', 'a']])
    },
  },
  {
    name: 'runs are found by what they guard, within their tool and conversation',
    async run(t) {
      await begin(t, { runId: 'a', status: 'failed', guards: 'key' })
      await begin(t, { runId: 'b', status: 'failed', guards: 'other key' })
      await begin(t, { runId: 'c', status: 'paused', guards: 'key' })
      await begin(t.elsewhere({ conversation: 'other' }), { runId: 'x', status: 'failed', guards: 'key' })
      await begin(t.elsewhere({ tool: `${t.scope.tool}2` }), { runId: 'y', status: 'failed', guards: 'key' })
      assert.deepEqual(await t.listed({ guards: 'key' }), ['c', 'a'])
      assert.deepEqual(await t.listed({ guards: 'key', conversation: undefined }), ['x', 'c', 'a'])
      assert.deepEqual(await t.listed({ guards: 'key', status: 'failed' }), ['a'])
      assert.deepEqual(await t.listed({ guards: 'key', endedWithinMs: 3_600_000 }), ['c', 'a'])
      await sleep(2 * BRIEF_MS)
      assert.deepEqual(await t.listed({ guards: 'key', endedWithinMs: BRIEF_MS }), ['c'])
    },
  },
  {
    name: 'pages hold each run once, whatever is added or deleted between them',
    async run(t) {
      await times(9, (index) => t.start(String(index), 'failed'))
      const all = await t.listed()
      const paged: string[] = []
      for (let before: string | undefined; ;) {
        const page = await t.store.list({ ...t.scope, limit: 2, before })
        if (page.length === 0) break
        paged.push(...page.map((run) => run.runId))
        assert.ok(paged.length <= all.length, 'a run came twice')
        before = page.at(-1)!.cursor
        await t.store.delete(t.scope, paged.at(-1)!)
        await sleep(2)
        await t.start(`new ${paged.length}`, 'failed')
      }
      assert.deepEqual(paged, all)
    },
  },
  {
    name: 'runs are found by when they began, and by the start of their id',
    async run(t) {
      for (const runId of ['abcdef', 'abcdxy', 'ABCDEF', 'ab%_', `é${AWKWARD}`]) {
        await t.start(runId, 'failed')
        await sleep(3)
      }
      const since = (await stored(t, 'ABCDEF')).createdAt
      assert.deepEqual(await t.listed({ since }), [`é${AWKWARD}`, 'ab%_', 'ABCDEF'])
      assert.deepEqual(await t.listed({ since: since + 3_600_000, conversation: undefined }), [])
      const found = (runIdPrefix: string) => t.listed({ runIdPrefix })
      assert.deepEqual(await found('ab'), ['ab%_', 'abcdxy', 'abcdef'])
      assert.deepEqual(await found('abcd'), ['abcdxy', 'abcdef'])
      assert.deepEqual([await found('abcdef'), await found('abcdefg')], [['abcdef'], []])
      assert.deepEqual([await found('ab%'), await found('éŁ')], [['ab%_'], [`é${AWKWARD}`]])
      assert.deepEqual(await t.elsewhere({ conversation: 'other' }).listed({ runIdPrefix: 'abcd' }), [])
    },
  },
  {
    name: 'a waiting run and a kept value do not expire',
    options: { keepEndedMs: BRIEF_MS, keepPausedMs: BRIEF_MS },
    async run(t) {
      await t.start('job', 'waiting')
      assert.equal(await t.acquire('job', 'second'), 'waiting')
      await t.commit('job', '', { lease: 'second', runs: [{ runId: 'b', status: 'failed' }], release: true })
      await t.store.saveValue(t.scope, 'kept', bytesOf('value'), 100, { keep: true })
      await t.save('other', 'value')
      await eventually('the value had expired', async () => (await t.load('other')) === undefined)
      assert.deepEqual([await t.listed({ status: 'waiting' }), await t.load('kept')], [['job'], 'value'])

      await t.acquire('job', 'third')
      await t.commit('job', '', { lease: 'third', runs: [{ runId: 'job', status: 'failed' }], release: true })
      await eventually('the ended job had expired', async () => (await t.listed()).length === 0)
    },
  },
  {
    name: 'a deleted value is gone, and its room is free',
    async run(t) {
      const other = t.elsewhere({ conversation: 'other' })
      await t.save('a', '123456789', 10)
      await other.save('a', 'theirs')
      assert.deepEqual(
        [await t.store.deleteValue!(t.scope, 'a'), await t.store.deleteValue!(t.scope, 'a')],
        [true, false],
      )
      assert.deepEqual([await t.load('a'), await other.load('a')], [undefined, 'theirs'])
      assert.equal(await t.save('b', '123456789', 10), true)
    },
  },
  {
    name: 'erase removes all of a scope, also what is leased, and nothing of another',
    async run(t) {
      const others = [t.elsewhere({ conversation: 'chat\nmore' }), t.elsewhere({ tool: `${t.scope.tool}2` })]
      for (const each of [t, ...others]) {
        await each.start('a', 'running', 'call')
        await each.store.saveValue(each.scope, 'key', bytesOf('value'), 100, { keep: true })
      }
      await times(60, (index) => t.start(String(index), 'paused'))
      await t.store.erase!(t.scope)
      assert.equal(await t.commit('a', ' lost', { runs: [{ runId: 'a', status: 'failed' }] }), false)
      assert.deepEqual([await t.listed(), await t.store.listValues(t.scope)], [[], []])
      for (const other of others)
        assert.deepEqual([await other.text('a'), await other.load('key')], ['start', 'value'])
      await t.start('a', 'paused', 'call')
      assert.equal(await t.text('a'), 'start')
    },
  },
]

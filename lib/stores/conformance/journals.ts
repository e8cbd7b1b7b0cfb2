// Checks of what a journal holds, and of how its runs are found and deleted.
import assert from 'node:assert/strict'
import { times, type Check } from './trial.js'

const AWKWARD_TEXTS = [
  '',
  ' ',
  'A',
  'a',
  'a ',
  'a\0',
  'a\0b',
  '\ud800',
  '\udc00',
  '\ufffd',
  'é',
  'e\u0301',
  '😀',
  '%',
  '__proto__',
  `'; DROP TABLE runs; -- "\\ $1 ?`,
]

export const JOURNAL_CHECKS: Check[] = [
  {
    name: 'a journal gives back all that was committed and appended, in order',
    async run(t) {
      await t.start('a', 'running')
      const parts = Array.from({ length: 12 }, (_, index) => (index === 5 ? '' : ` ${index}`))
      for (const part of parts) assert.equal(await t.commit('a', part), true)
      await t.append('a', ' late')
      await t.commit('a', ' end', { runs: [{ runId: 'a', status: 'succeeded' }], release: true })
      await t.append('a', ' later')
      assert.equal(await t.text('a'), `start${parts.join('')} late end later`)
      const { createdAt, updatedAt, ...run } = (await t.store.read(t.scope, 'a'))!.run
      assert.deepEqual(run, {
        runId: 'a',
        journalId: 'journal of a',
        conversation: 'chat',
        status: 'succeeded',
      })
      assert.ok(
        updatedAt >= createdAt && Math.abs(createdAt - Date.now()) < 3_600_000,
        'times are in milliseconds',
      )
    },
  },
  {
    name: 'any bytes are kept, from none to megabytes, and are not shared with the caller',
    async run(t) {
      await t.commit('a', '', { create: true, runs: [{ runId: 'a', status: 'running' }] })
      assert.equal(await t.text('a'), '')
      const bytes = new Uint8Array(2 ** 21).map((_, index) => index % 257).subarray(3)
      const expected = Buffer.from(bytes)
      await t.commit('a', '', { bytes })
      await t.store.saveValue(t.scope, 'key', bytes, 2 ** 22)
      bytes.fill(0)
      for (let round = 0; round < 2; round++) {
        for (const kept of [
          (await t.store.read(t.scope, 'a'))!.bytes,
          (await t.store.loadValue(t.scope, 'key'))!,
        ]) {
          assert.ok(expected.equals(kept), 'the bytes have changed')
          kept.fill(0)
        }
      }
    },
  },
  {
    name: 'appends and commits at the same time are all kept, each in one piece',
    async run(t) {
      await t.start('a', 'running')
      await times<unknown>(16, (index) =>
        index % 2 ? t.append('a', ` ${index}`) : t.commit('a', ` ${index}`),
      )
      const numbers = (await t.text('a'))!.split(' ').slice(1).map(Number)
      assert.deepEqual(
        numbers.sort((a, b) => a - b),
        [...Array(16).keys()],
      )
    },
  },
  {
    name: 'only create makes a journal',
    async run(t) {
      assert.equal(await t.commit('a', 'lost', { runs: [{ runId: 'a', status: 'running' }] }), false)
      await t.append('a', 'lost')
      assert.equal(await t.text('a'), undefined)
      assert.equal(await t.acquire('a', 'second'), undefined)
      await t.start('a', 'running')
      assert.equal(await t.commit('a', ' again', { create: true }), true)
      assert.equal(await t.commit('a', ' lost', { create: true, lease: 'second' }), false)
      assert.equal(await t.text('a'), 'start again')
    },
  },
  {
    name: 'a run and its retries share a journal, which goes with the last of them',
    async run(t) {
      await t.start('a', 'running')
      assert.equal(await t.store.delete(t.scope, 'a'), 'busy')
      const runs = [
        { runId: 'a', status: 'failed' },
        { runId: 'b', status: 'paused' },
      ] as const
      await t.commit('a', ' retry', { runs: [...runs], release: true })
      assert.deepEqual([await t.status('a'), await t.status('b')], ['failed', 'paused'])
      assert.equal(await t.store.delete(t.scope, 'a'), true)
      assert.equal(await t.store.delete(t.scope, 'a'), false)
      assert.deepEqual([await t.text('a'), await t.text('b')], [undefined, 'start retry'])
      assert.equal(await t.store.delete(t.scope, 'b'), true)
      assert.deepEqual(await t.listed(), [])
      await t.start('a', 'paused')
      assert.equal(await t.text('a'), 'start')
    },
  },
  {
    name: 'runs are listed newest first, by conversation, status and limit',
    async run(t) {
      await t.start('c', 'paused')
      await t.start('a', 'running')
      await t.elsewhere({ conversation: 'other' }).start('x', 'paused')
      await t.start('d', 'failed')
      await t.start('b', 'paused')
      await t.commit('a', '', { runs: [{ runId: 'a', status: 'running' }] })
      assert.deepEqual(await t.listed(), ['b', 'd', 'a', 'c'])
      assert.deepEqual(await t.listed({ limit: 2 }), ['b', 'd'])
      assert.deepEqual(await t.listed({ status: 'running', limit: 1 }), ['a'])
      assert.deepEqual(await t.listed({ status: 'interrupted' }), [])
      const all = await t.store.list({ tool: t.scope.tool, status: 'paused', limit: 100 })
      assert.deepEqual(
        all.map((run) => `${run.conversation} ${run.runId}`),
        ['chat b', 'other x', 'chat c'],
      )
    },
  },
  {
    name: 'a call key belongs to one run of a scope, and is set once',
    async run(t) {
      const started = await times(8, (index) => t.tryStart(`run ${index}`, 'paused', 'call'))
      assert.equal(started.filter(Boolean).length, 1)
      const winner = `run ${started.indexOf(true)}`
      assert.deepEqual(await t.listed(), [winner])
      await t.elsewhere({ conversation: 'other' }).start('x', 'paused', 'call')

      await t.start('a', 'running', 'own')
      assert.equal(
        await t.commit('a', ' lost', {
          runs: [{ runId: 'b', status: 'paused', callKey: 'call' }],
          release: true,
        }),
        false,
      )
      assert.deepEqual(
        [await t.text('a'), await t.status('a'), await t.status('b')],
        ['start', 'running', undefined],
      )
      for (const callKey of ['own', 'changed', undefined]) {
        assert.equal(await t.commit('a', '', { runs: [{ runId: 'a', status: 'running', callKey }] }), true)
      }
      assert.deepEqual(await t.listed({ callKey: 'own' }), ['a'])
      assert.deepEqual(await t.listed({ callKey: 'changed' }), [])
      assert.deepEqual(await t.listed({ callKey: 'call' }), [winner])
      assert.deepEqual(await t.listed({ callKey: 'call', conversation: undefined }), ['x', winner])
      await t.store.delete(t.scope, winner)
      await t.start('c', 'paused', 'call')
    },
  },
  {
    name: 'nothing is reachable from another tool or conversation',
    async run(t) {
      await t.start('a', 'running', 'call')
      await t.save('key', 'secret')
      const { tool } = t.scope
      for (const scope of [
        { tool: `${tool}2` },
        { conversation: '' },
        { tool: `${tool}c`, conversation: 'hat' },
      ]) {
        const other = t.elsewhere(scope)
        await other.append('a', ' lost')
        assert.equal(await other.commit('a', ' lost'), false)
        assert.equal(await other.text('a'), undefined)
        assert.equal(await other.acquire('a', 'first'), undefined)
        assert.equal(await t.store.delete(other.scope, 'a'), false)
        assert.deepEqual([await other.listed(), await other.listed({ callKey: 'call' })], [[], []])
        assert.deepEqual([await other.load('key'), await t.store.listValues(other.scope)], [undefined, []])
        await other.start('a', 'failed')
      }
      assert.deepEqual([await t.text('a'), await t.status('a')], ['start', 'running'])
    },
  },
  {
    name: 'any text can be a name, and no two are confused',
    async run(t) {
      // It does not compress, so it cannot slip into an index that has a limit on length.
      const long = Buffer.from(crypto.getRandomValues(new Uint8Array(30_000))).toString('base64')
      const texts = [...AWKWARD_TEXTS, `${long}1`, `${long}2`]
      await Promise.all(
        texts.map(async (text, index) => {
          const own = t.elsewhere({ tool: t.scope.tool + text, conversation: text })
          await Promise.all([
            t.start(text, 'paused', text),
            own.start('a', 'paused'),
            t.save(text, String(index)),
          ])
          const found = await t.store.list({ tool: own.scope.tool, status: 'paused', limit: 100 })
          assert.deepEqual(
            found
              .filter((run) => run.runId === 'a' && run.conversation !== 'chat')
              .map((run) => run.conversation),
            [text],
          )
        }),
      )
      for (const [index, text] of texts.entries()) {
        assert.equal((await t.store.read(t.scope, text))?.run.journalId, `journal of ${text}`)
        assert.deepEqual(await t.listed({ callKey: text }), [text])
        assert.equal(await t.load(text), String(index))
      }
      assert.deepEqual(
        (await t.store.listValues(t.scope)).map((value) => value.key),
        texts.sort(),
      )
    },
  },
]

// Checks of saved values.
import assert from 'node:assert/strict'
import { times, type Check } from './trial.js'

export const VALUE_CHECKS: Check[] = [
  {
    name: 'values are saved, replaced, and listed by key with their sizes',
    async run(t) {
      for (const [key, text] of [
        ['b', 'old'],
        ['a', ''],
        ['B', 'é'],
        ['b', 'newer'],
      ] as const) {
        assert.equal(await t.save(key, text), true)
      }
      assert.deepEqual([await t.load('a'), await t.load('b'), await t.load('c')], ['', 'newer', undefined])
      assert.deepEqual(await t.store.listValues(t.scope), [
        { key: 'B', bytes: 2 },
        { key: 'a', bytes: 0 },
        { key: 'b', bytes: 5 },
      ])
    },
  },
  {
    name: "a scope's keys and values stay within maxBytes, as UTF-8",
    async run(t) {
      assert.equal(await t.save('é', '123456789', 10), false)
      assert.equal(await t.save('é', '12345678', 10), true)
      assert.equal(await t.save('b', '', 10), false)
      assert.equal(await t.save('é', 'abcdefghi', 10), false)
      assert.equal(await t.load('é'), '12345678')
      assert.equal(await t.save('é', 'abcdefg', 10), true)
      assert.equal(await t.save('b', '', 10), true)
      assert.equal(await t.elsewhere({ conversation: 'other' }).save('c', '123456789', 10), true)
    },
  },
  {
    name: 'values that are saved at once cannot pass maxBytes together',
    async run(t) {
      const saved = await times(10, (index) => t.save(String(index), '123456789', 35))
      assert.equal(saved.filter(Boolean).length, 3)
      assert.equal((await t.store.listValues(t.scope)).length, 3)
    },
  },
]

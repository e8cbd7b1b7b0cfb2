import assert from 'node:assert/strict'
import { test } from 'node:test'
import { CHAT, durable, failing, resultIn } from './support.js'

export function valueTests(on) {
  test('values last between the runs of one conversation', async () => {
    const { run, mode } = durable({}, {}, on)
    resultIn(
      await run('await saveValue("rows", [{ at: new Date(0) }]); await saveValue("é\\0", null); return 1'),
    )
    const [rows, nothing, listed, missing] = resultIn(
      await run(
        'return [await loadValue("rows"), await loadValue("é\\0"), await listValues(), await loadValue("row").catch((e) => e.message)]',
      ),
    )
    assert.deepEqual([rows, nothing, listed.length], [[{ at: '1970-01-01T00:00:00.000Z' }], null, 2])
    assert.match(missing, /rows/)
    assert.deepEqual(await mode.values.get('rows', CHAT), rows)
    assert.equal(await mode.values.get('rows', { chatId: 'two' }), undefined)
    assert.deepEqual(resultIn(await run('return listValues()', undefined, { chatId: 'two' })), [])
  })

  test('a result that is too large is saved, and the error gives its key', async () => {
    const { run, mode } = durable({}, { limits: { maxResultBytes: 1000 } }, on)
    const { error } = failing(await run('return { text: "é".repeat(5e4) }'), 'LimitError')
    const [key] = resultIn(await run('return listValues()'))
    assert.ok(error.message.includes(key), error.message)
    assert.deepEqual(await mode.values.get(key, CHAT), { text: 'é'.repeat(5e4) })
  })
}

// The one rule for replies, on tools of every source.
import assert from 'node:assert/strict'
import { Readable } from 'node:stream'
import { test } from 'node:test'
import { tool as langChainTool } from '@langchain/core/tools'
import { createCodeMode, createTool } from 'codemode-isolate'
import { z } from 'zod'
import { serialize } from '../../dist/values/serialize.js'

const TEXT = '\ufeff [{"id": 9007199254740993, "total": 1.10}]\n'
const DATA = [{ id: '9007199254740993', total: 1.1 }]

const run = (get, code, config) => createCodeMode({ tools: { get }, ...config }).tool.execute({ code })
const BOTH = 'return [await external_get(), await external_get.raw()]'

test('JSON text arrives parsed, and raw gives the text', async () => {
  for (const get of [
    { execute: () => TEXT },
    createTool({ id: 'get', description: 'Gets', outputSchema: z.any(), execute: async () => TEXT }),
    langChainTool(async () => TEXT, { name: 'get', schema: z.object({}) }),
    { execute: () => Readable.from([TEXT], { objectMode: false, encoding: 'utf8' }) },
  ]) {
    const { result, warnings } = await run(get, BOTH)
    assert.deepEqual([result, warnings], [[DATA, TEXT], undefined])
  }
  assert.deepEqual((await run({ execute: () => Response.json([1]) }, BOTH)).result, [[1], '[1]'])
})

test('other text stays text', async () => {
  for (const text of ['42', 'null', '"a"', '[draft] Notes', '{name} is a placeholder', '']) {
    const { result, warnings } = await run({ execute: () => text }, 'return [await external_get()]')
    assert.deepEqual([result, warnings], [[text], undefined])
  }
  const { result, warnings } = await run({ execute: () => '[{"a": 1}, {"a"' }, 'return external_get()')
  assert.equal(result, '[{"a": 1}, {"a"')
  assert.match(warnings[0], /get starts like JSON but is not/)
})

test('an output schema that says string keeps the text', async () => {
  for (const outputSchema of [
    z.string(),
    z.string().nullable(),
    { type: ['string', 'null'] },
    { $ref: '#/$defs/file', $defs: { file: { type: 'string' } } },
  ]) {
    assert.deepEqual((await run({ outputSchema, execute: () => TEXT }, BOTH)).result, [TEXT, TEXT])
  }
})

test('any other schema checks the parsed text, and raw is no way past it', async () => {
  const execute = () => '{"name":"Ada","passwordHash":"x"}'
  const stripped = await run({ outputSchema: z.object({ name: z.string() }), execute }, BOTH)
  assert.deepEqual(stripped.result, [{ name: 'Ada' }, { name: 'Ada' }])
  const closed = { type: 'object', properties: { name: {} }, additionalProperties: false }
  const refused = await run({ outputSchema: closed, execute }, 'return external_get.raw()')
  assert.match(refused.error.message, /passwordHash is not allowed/)
})

test('JSON.parse gives a reply back, and reads other objects as text', async () => {
  const { result } = await run(
    { execute: () => '[1]' },
    `const reply = await external_get()
    return [JSON.parse(reply) === reply, JSON.parse(reply, (_, value) => (value === 1 ? 2 : value)),
      JSON.parse('a [3]'.match(/\\[.*/)), JSON.parse(Buffer.from('4'))]`,
  )
  assert.deepEqual(result, [true, [2], [3], 4])
})

test('a program that takes a parsed reply for text is told of raw', async () => {
  const { error } = await run({ execute: () => '{}' }, 'return (await external_get()).trim()')
  assert.match(error.message, /arrived parsed.*\.raw\(input\)/)
})

test('bytes that are no text arrive as bytes, with a warning', async () => {
  for (const execute of [
    () => new Blob([Uint8Array.of(0x50, 0xf1)]),
    () => new Response(Uint8Array.of(0x50, 0xf1), { headers: { 'content-type': 'text/csv' } }),
    () => Readable.from([Uint8Array.of(0x50), Uint8Array.of(0xf1)]),
  ]) {
    const { result, warnings } = await run({ execute }, 'return external_get()')
    assert.deepEqual(result, [0x50, 0xf1])
    assert.match(warnings[0], /is not UTF-8 text, and arrived as an array of bytes/)
  }
})

test('a Response that is not ok is a write that was not made', async () => {
  const charge = { execute: async () => new Response('slow down', { status: 429 }) }
  const { error, writes } = await createCodeMode({ tools: { charge } }).tool.execute({
    code: 'await external_charge({ id: 1 })',
  })
  assert.deepEqual([error.status, error.body, writes[0].state], [429, 'slow down', 'failed'])
})

test('a reply far past its limit is refused before it is copied', async () => {
  assert.throws(() => serialize('x'.repeat(101), { maxLength: 100 }), { limit: 'size' })
  let validated = 0
  const outputSchema = z.object({ rows: z.array(z.object({ id: z.string().refine(() => ++validated) })) })
  const execute = () => ({ rows: Array.from({ length: 1000 }, () => ({ id: 'abc' })) })
  const limits = { maxToolResultBytes: 1000 }
  const { error } = await run({ outputSchema, execute }, 'await external_get()', { limits })
  assert.deepEqual([error.name, validated], ['LimitError', 0])
})

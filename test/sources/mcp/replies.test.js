// What a program gets for a reply, and what it is warned of.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { toolsFromMcp } from 'codemode-isolate/mcp'
import { stringifyExactJson } from '../../../dist/tools/lenient/exact-json.js'
import { withIntegers } from '../../../dist/tools/lenient/integers.js'
import { dataOfMcpReply } from '../../../dist/tools/mcp-reply.js'
import { connectTo, serverOf, text } from '../../support/mcp.js'

const LONG = '812345678901234567'
const blocks = (...texts) =>
  texts.map((value) => (typeof value === 'string' ? { type: 'text', text: value } : value))
const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' }

function read(content, structuredContent) {
  const warnings = []
  const data = dataOfMcpReply({ content, structuredContent }, 'x', {
    raw: false,
    warn: (warning) => warnings.push(warning),
  })
  return { data, warned: warnings.join() }
}

test('several JSON blocks are an array, and any other text is joined', () => {
  assert.deepEqual(read(blocks('{"a":1}', '[2]')), { data: [{ a: 1 }, [2]], warned: '' })
  assert.deepEqual(read(blocks('Found:', '{"a":1}')), { data: 'Found:\n{"a":1}', warned: '' })
  assert.deepEqual(read(null, null), { data: '', warned: '' })
})

test('an error flag counts in any spelling, and data outside the content is pointed to', () => {
  for (const flag of [{ isError: 'true' }, { is_error: true }])
    assert.throws(() => dataOfMcpReply({ ...text('refused'), ...flag }, 'x'), /refused/)
  const warnings = []
  dataOfMcpReply({ toolResult: 1, _meta: {} }, 'x', { warn: (warning) => warnings.push(warning) })
  assert.match(warnings.join(), /has "toolResult", which was left out/)
})

test('a schema of another type, or one that is too deep, leaves every tool callable', async (t) => {
  const deep = Array.from({ length: 700 }).reduce((a) => ({ type: 'object', properties: { a } }), {})
  const tools = [{ type: 'array' }, deep].map((inputSchema, at) => ({
    name: `t${at}`,
    inputSchema,
    call: () => text('ok'),
  }))
  const { tool } = createCodeMode({ tools: await toolsFromMcp(await connectTo(t, serverOf(tools))) })
  assert.deepEqual(
    (await tool.execute({ code: 'return [await external_t0({}), await external_t1({})]' })).result,
    ['ok', 'ok'],
  )
})

test('text that is nearly JSON is explained', () => {
  const { data, warned } = read(blocks('{"n": 1, "mean": NaN, "top": -Infinity, "name": "NaN"}'))
  assert.deepEqual(data, { n: 1, mean: null, top: null, name: 'NaN' })
  assert.match(warned, /NaN or Infinity.*external_x\.raw/)
  assert.match(read(blocks("{'a': None}")).warned, /arrived as a string/)
  assert.equal(read(blocks('[INFO] started')).warned, '')
})

test('only what structuredContent leaves out is warned of', () => {
  const copies = [
    [blocks('{ "b": 2, "a": 1 }'), { a: 1, b: 2 }],
    [blocks('a file'), { content: 'a file' }],
    [blocks('{"a": 1}'), { content: '{"a": 1}' }],
    [blocks('[{"a":1}]'), { entities: [{ a: 1 }] }],
    [blocks('{"a":1}'), { result: [{ a: 1 }] }],
    [blocks('1', '2'), { result: [1, 2] }],
    [blocks(image), { content: [image] }],
    [blocks('false'), false],
    [[], 0],
  ]
  for (const [content, structured] of copies)
    assert.deepEqual(read(content, structured), { data: structured, warned: '' })
  for (const [content, structured] of [
    [blocks('The body'), { id: 1 }],
    [blocks('{"id":1,"body":"more"}'), { id: 1 }],
    [blocks('{"id":1}', 'Cut at 100 rows'), { id: 1 }],
  ]) {
    assert.match(read(content, structured).warned, /text that is no copy/)
  }
  assert.match(
    read(blocks('{"id":1}', image), { id: 1 }).warned,
    /^[^,]*type image, which was left out[^,]*$/,
  )
})

test('digits that an SDK has rounded come back from the text', () => {
  assert.deepEqual(read(blocks(`[{"id":${LONG}}]`), { rows: [{ id: Number(LONG) }], total: 1 }).data, {
    rows: [{ id: LONG }],
    total: 1,
  })
})

test("digits leave as a number only in an integer's place", () => {
  const properties = {
    ids: { type: 'array', items: { $ref: '#/$defs/id' } },
    name: { type: 'string' },
    either: { type: ['integer', 'string'] },
    byKey: { additionalProperties: { type: 'number' } },
  }
  const schema = { properties, $defs: { id: { anyOf: [{ type: 'integer' }, { type: 'null' }] } } }
  const args = {
    ids: [LONG, `-${LONG}`, '7', null],
    name: LONG,
    either: LONG,
    byKey: { a: LONG },
    free: LONG,
  }
  assert.equal(
    stringifyExactJson(withIntegers(args, schema)),
    `{"ids":[${LONG},-${LONG},7,null],"name":"${LONG}","either":"${LONG}","byKey":{"a":${LONG}},"free":"${LONG}"}`,
  )
})

test('raw gives the envelope, and a reply that breaks its schema arrives with a warning', async (t) => {
  const outputSchema = { type: 'object', properties: { count: { type: 'integer' } } }
  const server = serverOf([
    {
      name: 'drifted',
      outputSchema,
      call: () => ({ ...text('{"count":"12"}'), structuredContent: { count: '12' } }),
    },
    { name: 'refuses', call: () => ({ ...text('no'), isError: true }) },
  ])
  const client = await connectTo(t, server)
  await client.listTools()
  const { tool } = createCodeMode({ tools: await toolsFromMcp(client) })
  const { result, warnings } = await tool.execute({
    code: 'return [await external_drifted(), await external_refuses.raw()]',
  })
  assert.deepEqual(result, [{ count: '12' }, { ...text('no'), isError: true }])
  assert.match(warnings.join(), /count must be an integer/)
})

import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { connectTo, deferred, runThrough } from '../../support/mcp.js'

const serve = (t, config, onElicit) =>
  connectTo(t, createMcpServerFactory(createCodeMode(config))(), onElicit)
const call = (client, args, options) =>
  client.callTool({ name: 'execute_typescript', arguments: args }, undefined, options)
const add = { id: 'add', description: 'Adds numbers.', execute: ({ a, b }) => a + b }

test('it offers one tool, whose description holds the declarations', async (t) => {
  const client = await serve(t, { tools: [add] })
  const { tools } = await client.listTools()
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ['execute_typescript'],
  )
  assert.match(tools[0].description, /declare function external_add/)
  assert.deepEqual(await runThrough(client, 'return external_add({ a: 1, b: 2 })'), {
    success: true,
    result: 3,
    logs: [],
  })
  assert.equal((await call(client, { code: 'throw new Error("no")' })).isError, true)
  assert.equal((await call(client, {})).isError, true)
  await assert.rejects(
    client.callTool({ name: 'external_add' }),
    /from a program that is given to execute_typescript/,
  )
  assert.throws(() => createMcpServerFactory({ tools: [] }), /what createCodeMode returned/)
})

test('it offers the search too', async (t) => {
  const client = await serve(t, { tools: [add], discovery: 'search', id: 'code' })
  assert.deepEqual(
    (await client.listTools()).tools.map((tool) => tool.name),
    ['code', 'code_search'],
  )
  const { content } = await client.callTool({ name: 'code_search', arguments: { query: 'numbers' } })
  assert.equal(JSON.parse(content[0].text)[0].name, 'external_add')
  assert.equal((await client.callTool({ name: 'code_search', arguments: { query: 1 } })).isError, true)
})

test('an image in the result arrives as an image, not as text', async (t) => {
  const image = { type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' }
  const { content } = await call(await serve(t, { tools: [] }), {
    code: `return { shots: [${JSON.stringify(image)}] }`,
  })
  assert.deepEqual(content.slice(1), [image])
  assert.ok(!content[0].text.includes(image.data))
})

test('an image that is not plain base64 does not cost the outcome', async (t) => {
  const code = `return ['data:image/png;base64,AAAA', 'AAAAA', 'a.png!'].map((data) => ({ type: 'image', data, mimeType: 'image/png' }))`
  const { content } = await call(await serve(t, { tools: [] }), { code })
  assert.equal(JSON.parse(content[0].text).success, true)
  assert.equal(content[1].data, 'AAAA')
  assert.match(content[2].text, /Image 2 is not attached/)
})

test('cancelling the request aborts the running tool', async (t) => {
  const started = deferred()
  const stuck = {
    id: 'stuck',
    execute: (_, { abortSignal }) => (started.resolve(abortSignal), new Promise(() => {})),
  }
  const controller = new AbortController()
  const request = call(await serve(t, { tools: [stuck] }), { code: 'await external_stuck()' }, controller)
  const aborted = once(await started.promise, 'abort')
  controller.abort()
  await assert.rejects(request, /abort/i)
  await aborted
})

test('only an accepted elicitation lets a guarded tool run', async (t) => {
  let runs = 0
  const tools = [{ id: 'pay', requireApproval: true, execute: () => ++runs }]
  const pay = async (onElicit, config) =>
    runThrough(await serve(t, { tools, ...config }, onElicit), 'return external_pay({ to: "Ada" })')

  assert.match((await pay(undefined)).error.message, /does not support elicitation/)
  for (const action of ['decline', 'cancel'])
    assert.equal((await pay(() => ({ action }))).error.name, 'ApprovalError')
  assert.equal(
    (await pay(() => ({ action: 'accept' }), { onApproval: () => false })).error.name,
    'ApprovalError',
  )
  assert.equal(runs, 0)

  const questions = []
  assert.equal((await pay(({ message }) => (questions.push(message), { action: 'accept' }))).result, 1)
  assert.match(questions.join(), /pay[^]*"to": "Ada"/)
})

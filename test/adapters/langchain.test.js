import assert from 'node:assert/strict'
import { test } from 'node:test'
import { HumanMessage, ToolMessage } from '@langchain/core/messages'
import { fakeModel } from '@langchain/core/testing'
import { tool } from '@langchain/core/tools'
import { convertToOpenAITool } from '@langchain/core/utils/function_calling'
import { createCodeMode } from 'codemode-isolate'
import { toLangChainTool } from 'codemode-isolate/langchain'
import { z } from 'zod'
import { failureOf, resultOf } from '../support/code-mode.js'
import { checkAgent, QUESTION } from './agent-checks.js'

process.env.LANGSMITH_TRACING = 'false'

async function ask(ours, args, config) {
  const adapted = toLangChainTool(ours)
  const model = fakeModel()
    .respondWithTools([{ name: ours.id, args }])
    .bindTools([adapted])
  const { tool_calls: calls } = await model.invoke([new HumanMessage(QUESTION)])
  const { content } = await adapted.invoke(calls[0], config)
  return typeof content === 'string' ? JSON.parse(content) : content
}

checkAgent({
  ask,
  ownTool: ({ id, description, inputSchema, execute }, needsApproval) =>
    Object.assign(tool(execute, { name: id, description, schema: inputSchema }), { needsApproval }),
  isImagePart: (part) => part.type === 'image' && part.mimeType === 'image/png',
})

const schema = z.object({})

test("a tool gets the caller's config, and its callbacks see it as a child", async () => {
  const look = tool((_, { configurable, signal }) => ({ ...configurable, aborted: signal.aborted }), {
    name: 'look',
    schema,
  })
  const starts = []
  const callbacks = [
    { awaitHandlers: true, handleToolStart: (_tool, _input, id, parent) => starts.push({ id, parent }) },
  ]
  const config = { configurable: { user: 'ada' }, callbacks }
  const { result } = await ask(
    createCodeMode({ tools: [look] }).tool,
    { code: 'return external_look()' },
    config,
  )
  assert.deepEqual(
    [result.user, result.aborted, starts.length, starts[1].parent],
    ['ada', false, 2, starts[0].id],
  )
})

test('input is revived and transformed once, and either kind of schema is enforced', async () => {
  let runs = 0
  const zod = z.object({ at: z.date(), n: z.number().transform((n) => (runs++, n * 2)) })
  const tools = [
    tool(({ at, n }) => at.getUTCFullYear() + n, { name: 'zod', schema: zod }),
    tool(assert.fail, { name: 'json', schema: { type: 'object', properties: { n: { type: 'number' } } } }),
  ]
  assert.deepEqual(
    [await resultOf({ tools }, 'return external_zod({ at: "2020-05-05", n: 2 })'), runs],
    [2024, 1],
  )
  for (const name of ['zod', 'json']) {
    const { message, statuses } = await failureOf(
      { tools },
      `return external_${name}({ at: "2020-05-05", n: "x" })`,
    )
    assert.match(message, /\/n must be/)
    assert.deepEqual(statuses, ['invalid'])
  }
})

test('string tools, generators, artifacts and messages give data', async () => {
  const message = (status) => new ToolMessage({ content: 'said', tool_call_id: '1', status })
  const tools = [
    tool((text) => text.toUpperCase(), { name: 'shout' }),
    tool(
      async function* () {
        yield 'progress'
        return 'done'
      },
      { name: 'stream', schema },
    ),
    tool(() => ['content', 'artifact'], { name: 'pair', schema, responseFormat: 'content_and_artifact' }),
    tool(() => message('success'), { name: 'good', schema }),
    tool(() => message('error'), { name: 'bad', schema }),
  ]
  const code = `return Promise.all([external_shout({ input: 'a' }), external_shout('b'), external_stream(),
    external_pair(), external_good(), external_bad().catch((error) => 'threw ' + error.message)])`
  assert.deepEqual(await resultOf({ tools }, code), ['A', 'B', 'done', 'content', 'said', 'threw said'])
})

test('arguments that look like a tool call are not unwrapped', async () => {
  const tools = [tool(assert.fail, { name: 't', schema: { type: 'object' } })]
  assert.equal(
    (await failureOf({ tools }, 'return external_t({ type: "tool_call", args: {} })')).name,
    'ValidationError',
  )
})

test("the schema meets OpenAI's strict mode, and a model may still leave keys out", async () => {
  const adapted = toLangChainTool(createCodeMode({ tools: {} }).tool)
  const { properties, required } = convertToOpenAITool(adapted, { strict: true }).function.parameters
  assert.deepEqual([required, Object.keys(properties)], Array(2).fill(['code', 'retryOf', 'skip', 'repeat']))
  for (const more of [{}, { retryOf: null, skip: null, repeat: ['pay'] }])
    assert.equal((await adapted.invoke({ code: 'return 1', ...more })).result, 1)
})

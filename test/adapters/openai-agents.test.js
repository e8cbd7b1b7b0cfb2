import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { toOpenAIAgentsTool } from 'codemode-isolate/openai-agents'
import { z } from 'zod'
import { z as z3 } from 'zod/v3'
import { failureOf, needsNode22, resultOf } from '../support/code-mode.js'
import { checkAgent, QUESTION } from './agent-checks.js'

describe('OpenAI Agents', needsNode22, async () => {
  const { Agent, run, setTracingDisabled, tool, webSearchTool } = await import('@openai/agents')
  const { assistantMessage, functionCall, ScriptedModel } = await import('@openai/agents/testing')
  setTracingDisabled(true)

  async function ask(ours, input, options) {
    const model = new ScriptedModel([
      [functionCall(ours.id, input, { callId: 'call-1' })],
      [assistantMessage('Done.')],
    ])
    const { history } = await run(
      new Agent({ name: 'Shop', model, tools: [toOpenAIAgentsTool(ours)] }),
      QUESTION,
      options,
    )
    const { output } = history.find((item) => item.type === 'function_call_result')
    return Array.isArray(output) ? output : JSON.parse(output.text)
  }

  const parameters = z.object({ n: z.number() })
  const toolsWith = (options) => [
    tool({ name: 't', description: '', parameters, execute: ({ n }) => n, ...options }),
  ]
  const CALL = 'return external_t({ n: 2 })'

  checkAgent({
    ask,
    ownTool: ({ id, description, inputSchema, execute }, needsApproval) =>
      tool({ name: id, description, parameters: inputSchema, execute, needsApproval }),
    isImagePart: (part) => part.type === 'input_image',
  })

  test('bad input from the model is answered, not thrown', async () => {
    const ours = createCodeMode({ tools: {} }).tool
    assert.match((await ask(ours, { program: '1' })).error.message, /\/code must be a string/)
    assert.match((await toOpenAIAgentsTool(ours).invoke(undefined, '{')).error.message, /not JSON/)
  })

  test("a tool and its approval rule get the run's context", async () => {
    const tools = toolsWith({
      needsApproval: async ({ context }, { n }) => context.user !== 'ada' || n !== 2,
      execute: (_, { context, usage }, { signal }) => [context.user, typeof usage, signal.aborted],
    })
    const { result } = await ask(createCodeMode({ tools }).tool, { code: CALL }, { context: { user: 'ada' } })
    assert.deepEqual(result, ['ada', 'object', false])
  })

  test('defaulted and optional keys may be left out, and required ones may not', async () => {
    for (const zod of [z, z3]) {
      const schema = zod.object({
        n: zod.number(),
        d: zod.number().default(3),
        o: zod.string().nullable().optional(),
      })
      const tools = toolsWith({ parameters: schema, execute: ({ n, d }) => n + d })
      assert.equal(await resultOf({ tools }, CALL), 5)
      for (const args of ['{ d: 1 }', '{ n: "x" }']) {
        const { message, statuses } = await failureOf({ tools }, `return external_t(${args})`)
        assert.deepEqual(statuses, ['invalid'])
        assert.match(message, /^t: .*\bn\b/)
      }
    }
  })

  test('nobody is asked about an invalid call, and JSON Schema parameters are enforced', async () => {
    const json = {
      type: 'object',
      properties: { n: { type: 'number' } },
      required: ['n'],
      additionalProperties: false,
    }
    for (const options of [
      { needsApproval: true },
      { parameters: json },
      { parameters: json, strict: false },
    ]) {
      const failure = await failureOf(
        { tools: toolsWith(options), onApproval: assert.fail },
        'return external_t({})',
      )
      assert.equal(failure.name, 'ValidationError')
    }
  })

  test('a failure that the SDK returns as text is an error', async () => {
    const execute = () => Promise.reject(new Error('disk full'))
    const odd = z.object({ n: z.number().refine((n) => n % 2 === 1, 'must be odd') })
    const errorFunction = (_, error) => `Sorry: ${error.message}`
    for (const [options, message, status] of [
      [{ execute }, /t failed.*errorFunction: null/, 'error'],
      [{ execute, errorFunction: null }, /^disk full$/, 'error'],
      [{ execute, errorFunction }, /^Sorry: disk full$/, 'error'],
      [{ execute, errorFunction, timeoutMs: 9000 }, /^Sorry: disk full$/, 'error'],
      [{ execute: () => new Promise(() => {}), timeoutMs: 5 }, /timed out after 5ms/, 'error'],
      [{ parameters: odd }, /arguments were refused/, 'invalid'],
      [{ parameters: odd, errorFunction }, /Sorry/, 'invalid'],
      [{ parameters: odd, errorFunction: null }, /^t: /, 'invalid'],
    ]) {
      const failure = await failureOf({ tools: toolsWith(options) }, CALL)
      assert.match(failure.message, message)
      assert.deepEqual(failure.statuses, [status])
    }
    assert.equal(
      await resultOf({ tools: toolsWith({ errorFunction, execute: () => 'Sorry' }) }, CALL),
      'Sorry',
    )
    assert.equal(
      await resultOf({ tools: [{ ...toolsWith()[0], invoke: async () => 'mocked' }] }, CALL),
      'mocked',
    )
  })

  test('either kind of output schema is enforced', async () => {
    const json = {
      type: 'object',
      properties: { n: { type: 'number' } },
      required: ['n'],
      additionalProperties: false,
    }
    for (const outputSchema of [parameters, json]) {
      const replying = (n) => ({ tools: toolsWith({ outputSchema, execute: () => ({ n }) }) })
      assert.deepEqual(await resultOf(replying(1), CALL), { n: 1 })
      assert.deepEqual((await failureOf(replying('one'), CALL)).statuses, ['error'])
    }
  })

  test('guardrails and isEnabled hold', async () => {
    const guard = (behavior) => [{ name: 'guard', run: async () => ({ behavior }) }]
    const reject = guard({ type: 'rejectContent', message: 'not today' })
    for (const [options, message, status] of [
      [{ inputGuardrails: reject, execute: assert.fail }, /did not run.*not today/, 'denied'],
      [{ outputGuardrails: reject }, /withheld.*not today/, 'error'],
      [{ isEnabled: false }, /disabled/, 'denied'],
    ]) {
      const failure = await failureOf({ tools: toolsWith(options) }, CALL)
      assert.match(failure.message, message)
      assert.deepEqual(failure.statuses, [status])
    }
    const allow = guard({ type: 'allow' })
    assert.equal(
      await resultOf({ tools: toolsWith({ inputGuardrails: allow, outputGuardrails: allow }) }, CALL),
      2,
    )
  })

  test('a hosted tool is refused at set-up', () => {
    assert.throws(() => createCodeMode({ tools: [webSearchTool()] }), /"web_search" cannot be called/)
  })
})

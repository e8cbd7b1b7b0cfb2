import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { createCodeMode, createTool as ourCreateTool, IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { z } from 'zod'
import { z as z3 } from 'zod/v3'
import { shopTools } from '../../examples/shop/tools.js'
import { failureOf, needsNode22, resultOf } from '../support/code-mode.js'
import { assertShopAnswer, checkAgent, QUESTION, shopProgram } from './agent-checks.js'

process.env.MASTRA_TELEMETRY_DISABLED = '1'

describe('Mastra', needsNode22, async () => {
  const { Agent } = await import('@mastra/core/agent')
  const { Mastra } = await import('@mastra/core/mastra')
  const { RequestContext } = await import('@mastra/core/request-context')
  const { createCodeMode: createMastraCodeMode, createTool } = await import('@mastra/core/tools')
  const { MastraLanguageModelV2Mock } = await import('@mastra/core/test-utils/llm-mock')
  const { Observability } = await import('@mastra/observability')

  async function ask(tool, input, { observability, ...options } = {}) {
    const prompts = []
    const call = { type: 'tool-call', toolCallId: 'call-1', toolName: tool.id, input: JSON.stringify(input) }
    const model = new MastraLanguageModelV2Mock({
      doGenerate: async ({ prompt }) => ({
        ...(prompts.push(prompt) === 1
          ? { content: [call], finishReason: 'tool-calls' }
          : { content: [{ type: 'text', text: 'Done.' }], finishReason: 'stop' }),
        usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
        warnings: [],
      }),
    })
    const agent = new Agent({
      id: 'shop',
      name: 'Shop',
      instructions: 'Help.',
      model,
      tools: { [tool.id]: tool },
    })
    if (observability) new Mastra({ agents: { agent }, observability, logger: false })
    await agent.generate(QUESTION, options)
    assert.equal(prompts.length, 2)
    return JSON.parse(JSON.stringify(prompts[1].at(-1).content[0].output.value))
  }

  const ownTool = (tool, requireApproval) => createTool({ ...tool, requireApproval })
  checkAgent({ ask, ownTool, isImagePart: (part) => part.type === 'media' && part.mediaType === 'image/png' })

  test("Mastra's createCodeMode answers the shop question on our transport", async () => {
    const tools = Object.fromEntries(Object.values(shopTools).map((tool) => [tool.id, ownTool(tool)]))
    const { tool } = createMastraCodeMode({ tools }, new IsolatedVmCodeModeTransport())
    await assertShopAnswer(await ask(tool, { code: shopProgram }))
  })

  test("a tool and its approval rule get the agent's context", async () => {
    const whoAmI = createTool({
      id: 'whoAmI',
      requireApproval: (_, { requestContext }) => requestContext.user !== 'ada',
      execute: async (_, { requestContext, agent, abortSignal }) => [
        requestContext.get('user'),
        agent.toolCallId,
        abortSignal.aborted,
      ],
    })
    const requestContext = new RequestContext([['user', 'ada']])
    const { result } = await ask(
      createCodeMode({ tools: [whoAmI] }).tool,
      { code: 'return external_whoAmI()' },
      { requestContext },
    )
    assert.deepEqual(result, ['ada', 'call-1', false])
  })

  test('beforeApproval can refuse a call without anybody being asked', async () => {
    const beforeApproval = () => ({ proceed: false, output: 'no such order' })
    const tools = [createTool({ id: 't', requireApproval: true, beforeApproval, execute: assert.fail })]
    assert.match(
      (await failureOf({ tools, onApproval: () => true }, 'await external_t()')).message,
      /no such order/,
    )
  })

  test('a tool from our createTool serves an agent directly', async () => {
    const inputSchema = z.object({ n: z.number().transform((n) => n * 2) })
    assert.deepEqual(
      await ask(ourCreateTool({ id: 't', inputSchema, execute: (input) => input }), { n: 2 }),
      { n: 4 },
    )
  })

  test('input is revived and transformed once, with or without approval', async () => {
    for (const [zod, requireApproval] of [
      [z, false],
      [z, true],
      [z3, false],
      [z3, true],
    ]) {
      let runs = 0
      const inputSchema = zod.object({ at: zod.date(), n: zod.number().transform((n) => (runs++, n * 2)) })
      const tool = createTool({
        id: 't',
        inputSchema,
        requireApproval,
        execute: async ({ at, n }) => [at.getUTCFullYear(), n],
      })
      const schema = tool.inputSchema
      const config = { tools: [tool], onApproval: ({ args }) => args.n === 4 }
      assert.deepEqual(await resultOf(config, 'return external_t({ at: "2020-05-05", n: 2 })'), [2020, 4])
      assert.deepEqual([runs, tool.inputSchema === schema], [1, true])
    }
  })

  test('a returned validation failure is an error, even while the outer call resumes', async () => {
    const number = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }
    for (const schema of [z.object({ n: z.number() }), number]) {
      const tools = [
        createTool({ id: 't', inputSchema: schema, outputSchema: schema, execute: async () => ({}) }),
      ]
      const input = await failureOf({ tools }, 'return external_t({ n: [] })', { agent: { resumeData: {} } })
      assert.deepEqual([input.name, input.statuses], ['ValidationError', ['invalid']])
      assert.match(input.message, /^t: \/n must be/)
      const output = await failureOf({ tools }, 'return external_t({ n: 1 })')
      assert.deepEqual([output.name, output.statuses], ['ValidationError', ['error']])
    }
  })

  test("Mastra's trace has the inner calls under the code tool's span", async () => {
    const spans = []
    const exporter = {
      name: 'memory',
      exportTracingEvent: async ({ type, exportedSpan }) => type === 'span_ended' && spans.push(exportedSpan),
      flush: async () => {},
      shutdown: async () => {},
    }
    const observability = new Observability({
      configs: { test: { serviceName: 'test', exporters: [exporter] } },
    })
    const inner = createTool({ id: 'inner', execute: (_, { observe }) => observe.span('query', () => 1) })
    await ask(createCodeMode({ tools: [inner] }).tool, { code: 'return external_inner()' }, { observability })
    await observability.shutdown()
    const parentOf = (name) =>
      spans.find(({ id }) => id === spans.find((span) => span.name === name).parentSpanId).name
    assert.deepEqual(
      [parentOf('query'), parentOf("tool: 'inner'")],
      ["tool: 'inner'", "tool: 'execute_typescript'"],
    )
  })

  test('a context with only `observe` gets the calls too', async () => {
    const names = []
    const observe = { span: async (name, action) => (names.push(name), action()) }
    await failureOf({ tools: { bad: { execute: assert.fail } } }, 'await external_bad()', { observe })
    assert.deepEqual(names, ['code-mode:execute_typescript', "tool: 'bad'"])
  })
})

import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { z } from 'zod'
import { failureOf, needsNode22, resultOf } from '../support/code-mode.js'
import { checkAgent, QUESTION } from './agent-checks.js'

describe('AI SDK', needsNode22, async () => {
  const { generateText, jsonSchema, stepCountIs, tool, zodSchema } = await import('ai')
  const { MockLanguageModelV4 } = await import('ai/test')

  async function ask(ours, input, options) {
    const step = (content, unified) => ({
      content: [content],
      finishReason: { unified },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    })
    const call = { type: 'tool-call', toolCallId: 'call-1', toolName: ours.id, input: JSON.stringify(input) }
    const model = new MockLanguageModelV4({
      doGenerate: [step(call, 'tool-calls'), step({ type: 'text', text: 'Done.' }, 'stop')],
    })
    const tools = { [ours.id]: toAiSdkTool(ours) }
    await generateText({ model, tools, prompt: QUESTION, stopWhen: stepCountIs(3), ...options })
    assert.equal(model.doGenerateCalls.length, 2)
    return model.doGenerateCalls[1].prompt.at(-1).content[0].output.value
  }

  checkAgent({
    ask,
    ownTool: ({ description, inputSchema, execute }, needsApproval) =>
      tool({ description, inputSchema, execute, needsApproval }),
    isImagePart: (part) => part.type === 'file' && part.mediaType === 'image/png',
  })

  test('the adapter leaves the id out, and takes only our tools', () => {
    const codeMode = createCodeMode({ tools: {} })
    assert.equal('id' in toAiSdkTool(codeMode.tool), false)
    assert.throws(() => toAiSdkTool(codeMode), /the `tool` or `searchTool`/)
  })

  test("a tool gets the loop's options, and the context that it declares", async () => {
    const look = tool({
      inputSchema: z.object({}),
      contextSchema: z.object({ user: z.string(), role: z.string().default('guest') }),
      execute: (_, { toolCallId, messages, context }) => [toolCallId, messages.length, context],
    })
    const code = 'return external_look()'
    const toolsContext = { execute_typescript: { user: 'ada' } }
    const { result } = await ask(createCodeMode({ tools: { look } }).tool, { code }, { toolsContext })
    assert.deepEqual(result, ['call-1', 1, { user: 'ada', role: 'guest' }])
    assert.match((await failureOf({ tools: { look } }, code)).message, /contextSchema/)
  })

  test('a tool gets an id and messages whoever made the outer call', async () => {
    const look = tool({
      inputSchema: z.object({}),
      execute: (_, { toolCallId, messages }) => [toolCallId, messages],
    })
    const seen = (context) => resultOf({ tools: { look } }, 'return external_look()', context)
    assert.deepEqual(await seen({ agent: { toolCallId: 'outer', messages: ['hi'] } }), ['outer', ['hi']])
    assert.match(String(await seen()), /^[\da-f-]+-1,$/)
  })

  test('every form of schema is enforced', async () => {
    const json = { type: 'object', properties: { n: { type: 'number' } } }
    const zod = z.object({ n: z.number().transform((n) => n * 2) })
    const validate = (value) =>
      value.n > 0 ? { success: true, value: { n: value.n * 2 } } : { success: false, error: new Error('no') }
    const forms = [
      [jsonSchema(json), 2],
      [jsonSchema(json, { validate }), 4],
      [zodSchema(zod), 4],
      [() => zodSchema(zod), 4],
    ]
    for (const [inputSchema, expected] of forms) {
      const tools = { t: tool({ inputSchema, description: () => 'Doubles', execute: ({ n }) => n }) }
      assert.equal(await resultOf({ tools }, 'return external_t({ n: 2 })'), expected)
      assert.match((await failureOf({ tools }, 'return external_t({ n: "x" })')).message, /^t: \/n must be/)
    }
  })

  test("the SDK's toolApproval governs a program's calls", async () => {
    const pay = (needsApproval) =>
      tool({ inputSchema: z.object({ n: z.number() }), execute: () => 'paid', needsApproval })
    const limit = ({ n }, { toolCallId }) => (toolCallId && n > 5 ? 'user-approval' : undefined)
    const byName = ({ toolCall, runtimeContext }) => runtimeContext[toolCall.toolName]
    for (const [toolApproval, flag, expected] of [
      [{ pay: 'denied' }, false, /was denied/],
      [{ pay: { type: 'denied', reason: 'frozen' } }, false, /denied \(frozen\)/],
      [{ pay: 'user-approval' }, false, /^asked$/],
      [{ pay: limit }, false, /^asked$/],
      [{ pay: 'approved' }, true, /^paid$/],
      [{ pay: 'not-applicable' }, true, /^asked$/],
      [{ execute_typescript: 'denied' }, false, /^paid$/],
      [byName, false, /was denied/],
      [() => 'aproved', false, /must answer one of .*got "aproved"/],
      [() => Promise.reject(new Error('down')), false, /toolApproval failed \(down\)/],
    ]) {
      let asked
      const config = { tools: { pay: pay(flag) }, toolApproval, onApproval: () => ((asked = 'asked'), true) }
      const code = 'return external_pay({ n: 9 }).catch((error) => error.message)'
      const result = await resultOf(config, code, { context: { pay: 'denied' } })
      assert.match(asked ?? result, expected)
    }
    const keyed = { tools: { key: { id: 'pay', execute: assert.fail } }, toolApproval: { key: 'denied' } }
    assert.deepEqual((await failureOf(keyed, 'await external_pay()')).statuses, ['denied'])
    assert.throws(
      () => createCodeMode({ ...keyed, toolApproval: { key: 'deny' } }),
      /toolApproval.key must be/,
    )
  })

  test('a tool without execute is refused at set-up', () => {
    assert.throws(
      () => createCodeMode({ tools: { ask: tool({ inputSchema: z.object({}) }) } }),
      /"ask" cannot be called/,
    )
  })
})

// One call on the oldest version of each peer that the docs promise. `node scripts/test-floors.js` runs it.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { E2BCodeModeTransport, E2BSandbox } from 'codemode-isolate/e2b'
import { toLangChainTool } from 'codemode-isolate/langchain'
import { toOpenAIAgentsTool } from 'codemode-isolate/openai-agents'
import { z } from 'zod'
import { API_KEY, startE2BStandIn } from '../../support/e2b-stand-in.js'

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const ID = 'execute_typescript'
const DOUBLE = { code: 'return external_double({ n: 21 })' }
const WITH_IMAGE = {
  code: `return [await external_double({ n: 21 }), { type: 'image', data: '${PIXEL}', mimeType: 'image/png' }]`,
}
const ANSWER = { success: true, result: 42, logs: [] }

const schema = z.object({ n: z.number() })
const execute = async ({ n }) => n * 2
const codeToolOf = (double) => createCodeMode({ tools: { double } }).tool

/** A model of the AI SDK's interface that calls the code tool once, and keeps what it was sent. */
function languageModel(specificationVersion, input) {
  const requests = []
  const isNew = specificationVersion === 'v3'
  const count = isNew ? { total: 1 } : 1
  async function doGenerate(request) {
    const calls = requests.push(request) === 1
    const reason = calls ? 'tool-calls' : 'stop'
    const call = { type: 'tool-call', toolCallId: '1', toolName: ID, input: JSON.stringify(input) }
    return {
      content: [calls ? call : { type: 'text', text: 'Done.' }],
      finishReason: isNew ? { unified: reason } : reason,
      usage: { inputTokens: count, outputTokens: count },
      warnings: [],
    }
  }
  return {
    specificationVersion,
    provider: 'script',
    modelId: 'script',
    supportedUrls: {},
    doGenerate,
    requests,
  }
}

test('ai 6 runs the code tool, shows its image, and takes its own history back', async () => {
  const { generateText, stepCountIs, tool } = await import('ai')
  const model = languageModel('v3', WITH_IMAGE)
  const tools = { [ID]: toAiSdkTool(codeToolOf(tool({ inputSchema: schema, execute }))) }
  const { response } = await generateText({ model, tools, prompt: 'Go', stopWhen: stepCountIs(2) })
  assert.deepEqual(model.requests[0].tools[0].inputSchema.required, ['code'])
  const [text, image] = model.requests[1].prompt.at(-1).content[0].output.value
  assert.deepEqual([JSON.parse(text.text).result[0], image.type, image.data], [42, 'image-data', PIXEL])
  assert.equal((await generateText({ model, tools, messages: response.messages })).text, 'Done.')
})

for (const [name, version, key] of [
  ['ai-4', 'v1', 'parameters'],
  ['ai-5', 'v2', 'inputSchema'],
]) {
  test(`the tools of ${name} work, and the adapter says what it needs`, async () => {
    const { generateText, tool } = await import(name)
    const ours = codeToolOf(tool({ [key]: schema, execute }))
    assert.deepEqual(await ours.execute(DOUBLE), ANSWER)
    const options = { model: languageModel(version), tools: { [ID]: toAiSdkTool(ours) }, prompt: 'Go' }
    await assert.rejects(generateText(options), /needs version 6 or later of "ai"/)
  })
}

test('a Mastra agent runs the code tool', async () => {
  const { Agent } = await import('@mastra/core/agent')
  const { createTool } = await import('@mastra/core/tools')
  const model = languageModel('v2', DOUBLE)
  const tools = {
    [ID]: codeToolOf(createTool({ id: 'double', description: '', inputSchema: schema, execute })),
  }
  await new Agent({ id: 'a', name: 'A', instructions: 'Go', model, tools }).generate('Go')
  assert.deepEqual(model.requests[0].tools[0].inputSchema.required, ['code'])
  assert.deepEqual(model.requests[1].prompt.at(-1).content[0].output.value, ANSWER)
})

test('an OpenAI agent runs the code tool', async () => {
  const { Agent, run, setTracingDisabled, tool, Usage } = await import('@openai/agents')
  setTracingDisabled(true)
  const outputs = [
    { type: 'function_call', callId: '1', name: ID, arguments: JSON.stringify(DOUBLE) },
    {
      type: 'message',
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text: 'Done.' }],
    },
  ]
  const model = { getResponse: async () => ({ usage: new Usage(), output: [outputs.shift()] }) }
  const ours = codeToolOf(tool({ name: 'double', description: '', parameters: schema, execute }))
  const { history } = await run(new Agent({ name: 'A', model, tools: [toOpenAIAgentsTool(ours)] }), 'Go')
  assert.deepEqual(JSON.parse(history.at(-2).output.text), ANSWER)
})

test('a LangGraph graph pauses on the code tool, and goes on', async () => {
  const { AIMessage } = await import('@langchain/core/messages')
  const { tool } = await import('@langchain/core/tools')
  const { Command, MemorySaver, MessagesAnnotation, StateGraph } = await import('@langchain/langgraph')
  const { ToolNode } = await import('@langchain/langgraph/prebuilt')
  const double = Object.assign(tool(execute, { name: 'double', schema }), { needsApproval: true })
  const ours = createCodeMode({ tools: [double], store: new MemoryStore() }).tool
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('tools', new ToolNode([toLangChainTool(ours)]))
    .addEdge('__start__', 'tools')
    .compile({ checkpointer: new MemorySaver() })
  const config = { configurable: { thread_id: 't' } }
  const call = new AIMessage({ content: '', tool_calls: [{ id: '1', name: ID, args: DOUBLE }] })
  const [{ value }] = (await graph.invoke({ messages: [call] }, config)).__interrupt__
  const { messages } = await graph.invoke(
    new Command({ resume: { [value.pending[0].callId]: true } }),
    config,
  )
  assert.equal(JSON.parse(messages.at(-1).content).result, 42)
})

test('a TanStack AI chat runs the code tool', async () => {
  const { chat, toolDefinition } = await import('@tanstack/ai')
  const requests = []
  async function* chatStream(request) {
    const base = { id: 'r', model: 'script', timestamp: 0 }
    if (requests.push(request) > 1) return yield { ...base, type: 'done', finishReason: 'stop' }
    const toolCall = { id: '1', type: 'function', function: { name: ID, arguments: JSON.stringify(DOUBLE) } }
    yield { ...base, type: 'tool_call', index: 0, toolCall }
    yield { ...base, type: 'done', finishReason: 'tool_calls' }
  }
  const ours = codeToolOf(
    toolDefinition({ name: 'double', description: '', inputSchema: schema }).server(execute),
  )
  const adapter = { kind: 'text', name: 'script', model: 'script', chatStream }
  await chat({ adapter, tools: [ours], messages: [{ role: 'user', content: 'Go' }], stream: false })
  assert.deepEqual(requests[0].tools[0].inputSchema.required, ['code'])
  assert.deepEqual(JSON.parse(requests[1].messages.at(-1).content), ANSWER)
})

test('e2b runs a program', async (t) => {
  const standIn = await startE2BStandIn()
  t.after(() => standIn.close())
  const config = { tools: { double: { execute } }, sandbox: new E2BSandbox({ apiKey: API_KEY }) }
  assert.deepEqual(await createCodeMode(config, new E2BCodeModeTransport()).tool.execute(DOUBLE), ANSWER)
})

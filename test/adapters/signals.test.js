// A pause or a tripwire of an inner tool reaches its framework, or fails the run. No program can catch one.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { z } from 'zod'
import { failureOf, needsNode22, resultOf } from '../support/code-mode.js'

const CATCHING = 'try { return await external_t({}) } catch { return "caught" }'

async function assertEnds(tools, name, message, context) {
  const failure = await failureOf({ tools }, CATCHING, context)
  assert.equal(failure.name, name)
  assert.match(failure.message, message)
}

test("TanStack AI's input request fails the run, and its answer reaches no inner tool", async () => {
  const execute = () => Promise.reject({ name: 'MCPInputRequiredError', kind: 'form', request: {} })
  await assertEnds({ t: { execute } }, 'PauseError', /TanStack AI for input/)
  const tools = { t: { execute: (_, context) => 'inputResponse' in context } }
  assert.equal(await resultOf({ tools }, CATCHING, { inputResponse: { status: 'cancelled' } }), false)
})

describe('Mastra', needsNode22, async () => {
  const { TripWire } = await import('@mastra/core/agent')
  const { createTool } = await import('@mastra/core/tools')
  const toolsWith = (execute) => [
    createTool({ id: 't', description: '', suspendSchema: z.object({}), execute }),
  ]

  test('suspend fails the run, under Mastra and elsewhere', async () => {
    const tools = toolsWith((_, context) => context.agent?.suspend({}))
    for (const context of [{ agent: { toolCallId: '1', messages: [], suspend: assert.fail } }, undefined])
      await assertEnds(tools, 'PauseError', /suspend\(\)/, context)
  })

  test('a tripwire fails the run', async () => {
    await assertEnds(
      toolsWith(() => Promise.reject(new TripWire('rude'))),
      'TripwireError',
      /rude/,
    )
  })
})

describe('OpenAI Agents', needsNode22, async () => {
  const sdk = await import('@openai/agents')
  const { assistantMessage, functionCall, ScriptedModel } = await import('@openai/agents/testing')
  const { toOpenAIAgentsTool } = await import('codemode-isolate/openai-agents')
  sdk.setTracingDisabled(true)
  const toolWith = (options) =>
    sdk.tool({ name: 't', description: '', parameters: z.object({}), execute: () => 'secret', ...options })
  const agentCalling = (tool, input) => {
    const model = new ScriptedModel([
      [functionCall(tool.name, input, { callId: '1' })],
      [assistantMessage('Done.')],
    ])
    return new sdk.Agent({ name: 'A', model, tools: [tool] })
  }
  const trip = [{ name: 'guard', run: async () => ({ behavior: { type: 'throwException' }, outputInfo: 7 }) }]

  for (const [side, states] of [
    ['Input', []],
    ['Output', ['done']],
  ]) {
    test(`an ${side.toLowerCase()} tripwire ends the agent's run, as it does for a direct call`, async () => {
      const tool = toolWith({ [`${side.toLowerCase()}Guardrails`]: trip })
      const ours = toOpenAIAgentsTool(createCodeMode({ tools: [tool] }).tool)
      const errors = []
      for (const agent of [agentCalling(tool, {}), agentCalling(ours, { code: CATCHING })]) {
        const { error } = await sdk.run(agent, 'Go').then(assert.fail, (thrown) => thrown)
        assert.ok(error instanceof sdk[`Tool${side}GuardrailTripwireTriggered`])
        errors.push(error)
      }
      assert.deepEqual(errors[1].result, errors[0].result)
      const { writes = [] } = errors[1].outcome
      assert.deepEqual(
        writes.map(({ state }) => state).filter((state) => state !== 'failed'),
        states,
      )
      assert.doesNotMatch(JSON.stringify(writes), /secret/)
      await assertEnds([tool], 'TripwireError', /"guard" was triggered/)
    })
  }

  test('an agent as a tool that waits for approval fails the run', async () => {
    const nested = agentCalling(toolWith({ needsApproval: true, execute: assert.fail }), {})
    const code = CATCHING.replace('{}', '{ input: "Go" }')
    const { name, message } = await failureOf({ tools: [nested.asTool({ toolName: 't' })] }, code)
    assert.match(`${name}: ${message}`, /^PauseError: .*pauses for approval/)
  })
})

describe('LangGraph', needsNode22, async () => {
  const { tool } = await import('@langchain/core/tools')
  const { AIMessage } = await import('@langchain/core/messages')
  const { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } =
    await import('@langchain/langgraph')
  const { ToolNode } = await import('@langchain/langgraph/prebuilt')
  const { toLangChainTool } = await import('codemode-isolate/langchain')
  const asking = tool(() => interrupt('Sure?'), { name: 't', schema: z.object({}) })

  async function start(config, code) {
    const graph = new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode([toLangChainTool(createCodeMode(config).tool)]))
      .addEdge('__start__', 'tools')
      .compile({ checkpointer: new MemorySaver() })
    const invoke = async (input) => {
      const state = await graph.invoke(input, { configurable: { thread_id: 'thread' } })
      return state.__interrupt__?.[0].value ?? JSON.parse(state.messages.at(-1).content)
    }
    const call = new AIMessage({
      content: '',
      tool_calls: [{ id: '1', name: 'execute_typescript', args: { code } }],
    })
    return [await invoke({ messages: [call] }), (resume) => invoke(new Command({ resume }))]
  }

  test('an interrupt in a tool or in onApproval pauses the graph', async () => {
    const guarded = {
      tools: { t: { requireApproval: true, execute: () => 'yes' } },
      onApproval: () => interrupt('Sure?') === 'yes',
    }
    for (const config of [{ tools: [asking] }, guarded]) {
      const [question, resume] = await start(config, CATCHING)
      assert.deepEqual([question, (await resume('yes')).result], ['Sure?', 'yes'])
    }
  })

  test('it fails the run after a write, which LangGraph would repeat, and with a store', async () => {
    const tools = [asking, { id: 'pay', execute: () => 'paid' }]
    const [{ error, writes }] = await start({ tools }, `await external_pay(); ${CATCHING}`)
    assert.deepEqual([error.name, writes[0].state], ['PauseError', 'done'])
    assert.match(error.message, /interrupt\(\)/)
    const [stored] = await start({ tools, store: new MemoryStore() }, CATCHING)
    assert.equal(stored.error.name, 'PauseError')
  })

  test('it fails the run outside a graph', () => assertEnds([asking], 'PauseError', /interrupt\(\)/))
})

import { Agent, run, RunState, setTracingDisabled, Usage } from '@openai/agents'
import { assistantMessage, functionCall } from '@openai/agents/testing'
import { toOpenAIAgentsTool } from 'codemode-isolate/openai-agents'
import { ID } from './shop.js'

setTracingDisabled(true)

export function drive(shop, { stream, ...options } = {}) {
  async function getResponse({ input }) {
    const calls = shop.think(input.find?.(({ type }) => type === 'function_call_result')?.output.text)
    return {
      usage: new Usage(),
      output:
        calls.length > 0
          ? calls.map((call) => functionCall(ID, call.input, { callId: call.id }))
          : [assistantMessage('Done.')],
    }
  }
  async function* getStreamedResponse(request) {
    yield { type: 'response_done', response: { id: 'response', ...(await getResponse(request)) } }
  }
  const agent = new Agent({
    name: 'Shop',
    model: { getResponse, getStreamedResponse },
    tools: [toOpenAIAgentsTool(shop.mode.tool, options)],
  })

  async function go(input) {
    const result = await run(agent, input, {
      stream,
      ...(typeof input === 'string' && { context: shop.context }),
    })
    await result.completed
    const { state, interruptions } = result
    shop.save('state', state.toString())
    return interruptions.map((item) => ({
      callId: item.rawItem.callId,
      tool: item.name,
      args: JSON.parse(item.arguments),
    }))
  }
  return {
    start: () => go('Refund'),
    /** The code tool itself is approved, and that state is run again. */
    async deliverer() {
      agent.tools[0].needsApproval = async () => true
      const saved = (await run(agent, 'Refund')).state.toString()
      return async () => {
        const state = await RunState.fromString(agent, saved)
        state.approve(state.getInterruptions()[0])
        return go(state)
      }
    },
    async answer(decisions, approval) {
      const state = await RunState.fromString(agent, shop.load('state'))
      for (const item of state.getInterruptions()) {
        const decision = decisions[item.rawItem.callId]
        if (decision === true) state.approve(item, approval)
        else if (decision !== undefined) state.reject(item, { message: decision.reason })
      }
      return go(state)
    },
  }
}

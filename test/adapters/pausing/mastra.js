import { Mastra } from '@mastra/core'
import { RequestContext } from '@mastra/core/request-context'
import { Agent } from '@mastra/core/agent'
import { MastraLanguageModelV2Mock } from '@mastra/core/test-utils/llm-mock'
import { LibSQLStore } from '@mastra/libsql'
import { ID } from './shop.js'

export function drive(shop, { memory, tools, ...options } = {}) {
  async function doGenerate({ prompt }) {
    const calls = shop.think(prompt.find(({ role }) => role === 'tool')?.content[0].output.value)
    const parts = calls.map(({ id, name = ID, input }) => ({
      type: 'tool-call',
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(input),
    }))
    return {
      content: calls.length > 0 ? parts : [{ type: 'text', text: 'Done.' }],
      finishReason: calls.length > 0 ? 'tool-calls' : 'stop',
      usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
      warnings: [],
    }
  }
  async function doStream(request) {
    const { content, ...end } = await doGenerate(request)
    const calls = content.filter(({ type }) => type === 'tool-call')
    return { stream: ReadableStream.from([...calls, { type: 'finish', ...end }]) }
  }
  const model = new MastraLanguageModelV2Mock({ doGenerate, doStream })
  const agents = {
    shop: new Agent({
      id: 'shop',
      name: 'Shop',
      model,
      instructions: 'Go',
      memory,
      tools: { [ID]: shop.mode.tool, ...tools },
    }),
  }
  const storage = new LibSQLStore({ id: 'shop', url: `file:${shop.path('mastra.db')}` })
  const agent = new Mastra({ agents, storage, logger: false }).getAgent('shop')

  function waiting({ runId, finishReason, suspendPayload }) {
    if (finishReason !== 'suspended') return []
    shop.save('call', { runId, toolCallId: suspendPayload.toolCallId })
    shop.save('request', suspendPayload.suspendPayload)
    return suspendPayload.suspendPayload?.pending ?? []
  }
  const thread = { thread: 'thread', resource: 'ada' }
  return {
    agent,
    waiting,
    start: async () =>
      waiting(
        await agent.generate('Refund', {
          memory: thread,
          requestContext: new RequestContext(Object.entries(shop.context ?? {})),
          ...options,
        }),
      ),
    /** As a recovered agent does, with the messages that it had saved. */
    async deliverer() {
      const { tool } = shop.mode
      const { execute } = tool
      let call
      tool.execute = (input, context) => {
        const messages = structuredClone(context.agent.getMessages())
        call = [input, context, messages]
        return {}
      }
      await agent.generate('Refund')
      return async () => {
        const [input, { runId, agent: own }, messages] = call
        let pending = []
        const suspend = (request) => ({ pending } = request)
        shop.save(
          'shown',
          await execute(input, { runId, agent: { ...own, suspend, getMessages: () => messages } }),
        )
        return pending
      }
    },
    answer: async (answer) => waiting(await agent.resumeGenerate(answer, shop.load('call'))),
  }
}

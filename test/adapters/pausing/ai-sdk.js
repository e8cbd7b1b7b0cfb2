import { generateText, isStepCount } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { isPaused, resumeMessages, toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { ID } from './shop.js'

export function drive(shop) {
  async function doGenerate({ prompt }) {
    const calls = shop.think(prompt.find(({ role }) => role === 'tool')?.content[0].output.value)
    const parts = calls.map(({ id, input }) => ({
      type: 'tool-call',
      toolCallId: id,
      toolName: ID,
      input: JSON.stringify(input),
    }))
    return {
      content: calls.length > 0 ? parts : [{ type: 'text', text: 'Done.' }],
      finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop' },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    }
  }
  async function doStream(request) {
    const { content, ...end } = await doGenerate(request)
    const calls = content.filter(({ type }) => type === 'tool-call')
    return { stream: ReadableStream.from([...calls, { type: 'finish', ...end }]) }
  }
  const settings = {
    model: new MockLanguageModelV4({ doGenerate, doStream }),
    tools: { [ID]: toAiSdkTool(shop.mode.tool) },
    stopWhen: [isPaused, isStepCount(5)],
  }

  async function generate(messages) {
    const { responseMessages, finalStep } = await generateText({
      ...settings,
      messages,
      toolsContext: { [ID]: shop.context },
    })
    shop.save('messages', JSON.stringify([...messages, ...responseMessages]))
    return finalStep.toolResults.flatMap(({ output }) => output.pending ?? [])
  }
  return {
    settings,
    start: () => generate([{ role: 'user', content: 'Refund' }]),
    /** As a workflow does, which calls the tool in a step of its own that it may retry. */
    deliverer() {
      const [{ id, input }] = shop.think()
      return async () => {
        const messages = [{ role: 'user', content: 'Refund' }]
        const output = await settings.tools[ID].execute({ ...input }, { toolCallId: id, messages })
        shop.save('shown', output)
        return output.pending ?? []
      }
    },
    async answer(decisions) {
      const { messages, pending } = await resumeMessages(
        shop.mode.tool,
        JSON.parse(shop.load('messages')),
        decisions,
      )
      shop.save('messages', JSON.stringify(messages))
      return pending.length > 0 ? pending : generate(messages)
    },
  }
}

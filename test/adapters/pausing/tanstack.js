import { chat } from '@tanstack/ai'
import { fakeText } from '@tanstack/ai/testing'
import { ID } from './shop.js'

export function drive(shop) {
  const adapter = fakeText()
  const chatStream = adapter.chatStream.bind(adapter)
  adapter.chatStream = (request) => {
    const calls = shop.think(request.messages.find(({ role }) => role === 'tool')?.content)
    const toolCalls = calls.map((call) => ({ ...call, name: ID }))
    adapter.setResponses([calls.length > 0 ? { toolCalls } : { text: 'Done.' }])
    return chatStream(request)
  }

  async function run(options) {
    let { messages } = options
    let end
    for await (const chunk of chat({
      adapter,
      threadId: 'thread',
      tools: [shop.mode.tool],
      context: shop.context,
      ...options,
    })) {
      if (chunk.type === 'RUN_ERROR') throw new Error(chunk.message)
      if (chunk.type === 'MESSAGES_SNAPSHOT') messages = chunk.messages
      if (chunk.type === 'RUN_FINISHED') end = chunk
    }
    const interrupts = end.outcome?.interrupts ?? []
    if (interrupts.length === 0) return []
    const requests = interrupts.map(({ metadata }) => metadata['tanstack:interruptPayload'].request)
    shop.save('chat', { messages, parentRunId: end.runId, interruptIds: interrupts.map(({ id }) => id) })
    shop.save('request', requests[0])
    return requests.flatMap(({ pending }) => pending)
  }
  function resume(response, { interruptIds, ...options } = shop.load('chat')) {
    return run({ ...options, resume: interruptIds.map((interruptId) => ({ interruptId, ...response })) })
  }
  return {
    resume,
    start: () => run({ messages: [{ role: 'user', content: 'Refund' }] }),
    /** A client sends messages that end in a call without a result. */
    deliverer() {
      const [{ input }] = shop.think()
      const call = {
        id: crypto.randomUUID(),
        type: 'function',
        function: { name: ID, arguments: JSON.stringify(input) },
      }
      const messages = [
        { role: 'user', content: 'Refund' },
        { role: 'assistant', content: '', toolCalls: [call] },
      ]
      return () => run({ messages: structuredClone(messages) })
    },
    answer: (payload) => resume({ status: 'resolved', payload }),
  }
}

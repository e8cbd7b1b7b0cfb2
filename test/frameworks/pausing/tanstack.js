import { chat } from '@tanstack/ai'
import { fakeText } from '@tanstack/ai/testing'
import { CALL_ID, ID } from './shop.js'

export function drive(shop) {
  const adapter = fakeText()
  const chatStream = adapter.chatStream.bind(adapter)
  adapter.chatStream = (request) => {
    const input = shop.think(request.messages.find(({ role }) => role === 'tool')?.content)
    adapter.setResponses([input ? { toolCalls: [{ id: CALL_ID, name: ID, input }] } : { text: 'Done.' }])
    return chatStream(request)
  }

  async function run(options) {
    let { messages } = options
    let end
    for await (const chunk of chat({ adapter, threadId: 'thread', tools: [shop.mode.tool], ...options })) {
      if (chunk.type === 'RUN_ERROR') throw new Error(chunk.message)
      if (chunk.type === 'MESSAGES_SNAPSHOT') messages = chunk.messages
      if (chunk.type === 'RUN_FINISHED') end = chunk
    }
    const [interrupt] = end.outcome?.interrupts ?? []
    if (!interrupt) return []
    const { request } = interrupt.metadata['tanstack:interruptPayload']
    shop.save('chat', { messages, parentRunId: end.runId, interruptId: interrupt.id })
    shop.save('request', request)
    return request.pending
  }
  function resume(response, { interruptId, ...options } = shop.load('chat')) {
    return run({ ...options, resume: [{ interruptId, ...response }] })
  }
  return {
    resume,
    start: () => run({ messages: [{ role: 'user', content: 'Refund' }] }),
    answer: (payload) => resume({ status: 'resolved', payload }),
  }
}

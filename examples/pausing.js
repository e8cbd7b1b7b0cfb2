// What the examples in docs/frameworks.md share: a tool that needs approval, a program, and a model.
import { createTool } from 'codemode-isolate'
import { z } from 'zod'

export const tools = {
  refund: createTool({
    id: 'refund',
    description: 'Refunds a product.',
    inputSchema: z.object({ productId: z.string() }),
    requireApproval: true,
    execute: ({ productId }) => ({ refunded: productId }),
  }),
}

export const code = `
  const refunds = await Promise.allSettled(['1', '2', '3'].map((productId) => external_refund({ productId })))
  return 'Refunded ' + refunds.filter(({ status }) => status === 'fulfilled').length + ' products'`

/**
 * Stands in for a person, who approves all but the last.
 * @param {{ callId: string }[]} pending
 */
export function decide(pending) {
  return Object.fromEntries(pending.map(({ callId }, at) => [callId, at < pending.length - 1]))
}

/**
 * For Mastra and the AI SDK. It sends the program, and then answers with the result that it was shown.
 * @type {any}
 */
export const model = {
  specificationVersion: 'v3',
  provider: 'script',
  modelId: 'script',
  supportedUrls: {},
  /** @param {{ prompt: { role: string, content: { output: { value: { result: string } } }[] }[] }} request */
  async doGenerate({ prompt }) {
    const text = prompt.find(({ role }) => role === 'tool')?.content[0]?.output.value.result
    const input = JSON.stringify({ code })
    const call = { type: 'tool-call', toolCallId: '1', toolName: 'execute_typescript', input }
    return {
      content: [text ? { type: 'text', text } : call],
      finishReason: { unified: text ? 'stop' : 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }
  },
}

// Stands in for a model, so that the example needs no key. It knows two programs, and words their results.
import { randomUUID } from 'node:crypto'
import { simulateReadableStream } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { LATE_RESULT } from './chats.js'
import { money } from './page/format.js'

const READ_COMPLAINTS = `const orders = await external_listOrders({})
const all = await Promise.all(
  orders.map(async (order) => {
    const complaint = await external_getComplaint({ orderId: order.id })
    return { ...order, complaint }
  }),
)`

const COMPLAINTS = `${READ_COMPLAINTS}
return { complaints: all.filter((order) => order.complaint) }`

const REFUNDS = `${READ_COMPLAINTS}
const damaged = all.filter(
  (order) => !order.refundedCents && /broken|cracked|chipped/i.test(order.complaint ?? ''),
)
const refunds = damaged.map(async ({ id, customer, cents, complaint }) => {
  try {
    await external_refund({ orderId: id, cents, reason: complaint! })
    return { customer, cents }
  } catch (error) {
    return { customer, error: error.name }
  }
})
return { refunds: await Promise.all(refunds) }`

/** @typedef {{ id: string, customer: string, cents: number, complaint: string, error?: string }} Row */

const list = new Intl.ListFormat('en')
/** @param {Row[]} rows */
const names = (rows) => list.format(rows.map(({ customer }) => customer))

/** @param {{ error?: Error, result: { complaints?: Row[], refunds: Row[] } }} outcome */
function wordsFor({ error, result }) {
  if (error?.name === 'Running') return 'This takes a while. I will tell you when it is done.'
  if (error) return `The program failed: ${error.message}`
  const { complaints, refunds } = result
  if (complaints) {
    const lines = complaints.map(({ id, customer, complaint }) => `${customer} (${id}): ${complaint}`)
    return [`${complaints.length} customers have written:`, ...lines].join('\n')
  }
  const paid = refunds.filter(({ error }) => !error)
  const unknown = refunds.filter(({ error }) => error === 'UnknownOutcomeError')
  const unpaid = refunds.filter((refund) => refund.error && !unknown.includes(refund))
  const sentences = [
    paid.length > 0 &&
      `I refunded ${money(paid.reduce((sum, { cents }) => sum + cents, 0))} to ${names(paid)}.`,
    unpaid.length > 0 && `Nothing went to ${names(unpaid)}.`,
    unknown.length > 0 && `I cannot tell whether ${names(unknown)} got a refund. Please check the orders.`,
  ]
  return sentences.filter(Boolean).join(' ') || 'No damaged order is left to refund.'
}

/**
 * @param {any[]} prompt
 * @returns {{ text: string, code?: string }}
 */
function replyTo(prompt) {
  const [part] = prompt.at(-1).content
  if (part.output || part.text === LATE_RESULT)
    return { text: wordsFor(prompt.findLast(({ role }) => role === 'tool').content[0].output.value) }
  if (/refund/i.test(part.text))
    return { text: "I'll read the complaints, and refund what arrived damaged.", code: REFUNDS }
  if (/complain/i.test(part.text)) return { text: "I'll check each order.", code: COMPLAINTS }
  return {
    text: 'I am a script, and know only about complaints and refunds. Set MODEL to talk to a real model.',
  }
}

export const scriptedModel = new MockLanguageModelV4({
  async doStream({ prompt }) {
    const { text, code } = replyTo(prompt)
    const call = { toolCallId: randomUUID(), toolName: 'execute_typescript', input: JSON.stringify({ code }) }
    /** @type {any[]} */
    const chunks = [
      { type: 'text-start', id: 'text' },
      ...text.split(/(?<= )/).map((delta) => ({ type: 'text-delta', id: 'text', delta })),
      { type: 'text-end', id: 'text' },
      ...(code ? [{ type: 'tool-call', ...call }] : []),
      {
        type: 'finish',
        finishReason: { unified: code ? 'tool-calls' : 'stop' },
        usage: { inputTokens: {}, outputTokens: {} },
      },
    ]
    return { stream: simulateReadableStream({ chunks, chunkDelayInMs: 20 }) }
  },
})

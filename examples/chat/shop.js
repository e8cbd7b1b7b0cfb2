// A made-up shop and its tools. Each chat has a copy of its own, whose refunds are lines in a file.
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createTool } from 'codemode-isolate'
import { z } from 'zod'

const ORDERS = [
  {
    id: 'A-1041',
    customer: 'Maya Okafor',
    item: 'Ceramic teapot',
    cents: 4800,
    complaint: 'The spout arrived cracked.',
  },
  { id: 'A-1042', customer: 'Jonas Lindqvist', item: 'Linen apron', cents: 3200 },
  {
    id: 'A-1043',
    customer: 'Priya Raman',
    item: 'Glass carafe',
    cents: 2650,
    complaint: 'Broken <b>again</b> & the box was wet',
  },
  {
    id: 'A-1044',
    customer: 'Tomás Ferreira',
    item: 'Oak cutting board',
    cents: 5900,
    complaint: 'When will it ship?',
  },
  {
    id: 'A-1045',
    customer: 'Hana Sato',
    item: 'Espresso cups, six',
    cents: 3600,
    complaint: 'Two cups are chipped.',
  },
  { id: 'A-1046', customer: 'Luca Moretti', item: 'Pepper mill', cents: 2400 },
  {
    id: 'A-1047',
    customer: 'Amira Haddad',
    item: 'Cast-iron pan',
    cents: 7450,
    complaint: 'The handle is cracked.',
  },
]

/** As a remote system would take, so that there is something to watch. */
const latency = () => sleep(150 + 450 * Math.random())

export class Shop {
  #ledger

  /** @param {string} ledger */
  constructor(ledger) {
    this.#ledger = ledger
  }

  #refunds() {
    const lines = existsSync(this.#ledger)
      ? readFileSync(this.#ledger, 'utf8').split('\n').filter(Boolean)
      : []
    return lines.map((line) => JSON.parse(line))
  }

  orders() {
    const refunds = this.#refunds()
    return ORDERS.map(({ complaint: _, ...order }) => ({
      ...order,
      refundedCents: refunds.reduce((sum, { orderId, cents }) => sum + (orderId === order.id ? cents : 0), 0),
    }))
  }

  /** @param {{ orderId: string, cents: number, key: string }} refund One whose key is known is not paid again. */
  refund(refund) {
    if (this.#refunds().some(({ key }) => key === refund.key)) return
    const order = this.orders().find(({ id }) => id === refund.orderId)
    if (!order) throw new Error(`There is no order ${refund.orderId}`)
    const left = order.cents - order.refundedCents
    if (refund.cents > left) throw new Error(`Only ${left} cents of ${order.id} are left to refund`)
    appendFileSync(this.#ledger, `${JSON.stringify(refund)}\n`)
  }
}

/** @type {(context: Record<string, any>) => Shop} */
const shopOf = ({ chat }) => chat.shop

export const shopTools = [
  createTool({
    id: 'listOrders',
    description: 'List the recent orders.',
    inputSchema: z.object({}),
    outputSchema: z.array(
      z.object({
        id: z.string(),
        customer: z.string(),
        item: z.string(),
        cents: z.number(),
        refundedCents: z.number(),
      }),
    ),
    readOnly: true,
    execute: (_input, context) => latency().then(() => shopOf(context).orders()),
  }),
  createTool({
    id: 'getComplaint',
    description: 'What the customer wrote about an order, or null.',
    inputSchema: z.object({ orderId: z.string() }),
    outputSchema: z.string().nullable(),
    readOnly: true,
    execute: ({ orderId }) =>
      latency().then(() => ORDERS.find(({ id }) => id === orderId)?.complaint ?? null),
  }),
  createTool({
    id: 'refund',
    description: 'Pay an order back, in whole or in part.',
    inputSchema: z.object({ orderId: z.string(), cents: z.number().int().positive(), reason: z.string() }),
    // With the call's id as its key, a refund that was under way when the server died can be sent again.
    idempotent: true,
    async execute(refund, context) {
      await latency()
      shopOf(context).refund({ ...refund, key: context.codeMode.callId })
      return { refundedCents: refund.cents }
    },
  }),
]

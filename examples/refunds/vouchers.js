// The same shop makes amends with vouchers. Their writes are approved as one plan, and each can be taken back.
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { z } from 'zod'
import { ORDERS } from './shop.js'

export const AMENDS = `const { orders } = await external_listCancelledOrders({})
for (const order of orders) {
  const { code } = await external_issueVoucher({ orderId: order.id, cents: 500 })
  await external_addToAccount({ account: order.contact, code })
}
return { vouchers: orders.length }`

/** @param {string} folder */
const bookIn = (folder) => join(folder, 'vouchers.txt')

/**
 * How often each thing has happened.
 * @param {string} folder
 */
export function readVoucherBook(folder) {
  const lines = existsSync(bookIn(folder)) ? readFileSync(bookIn(folder), 'utf8').split('\n') : []
  const count = (/** @type {string} */ what) => lines.filter((line) => line.startsWith(`${what} V-`)).length
  return {
    issued: count('issued'),
    added: count('added'),
    removed: count('removed'),
    voided: count('voided'),
  }
}

/** @param {string} folder Where the store and the book are. */
export function openVouchers(folder) {
  /** @type {(what: string, code: string) => void} */
  const enter = (what, code) => appendFileSync(bookIn(folder), `${what} ${code}\n`)
  return createCodeMode({
    store: new SqliteStore(join(folder, 'runs.db')),
    conversation: () => 'amends-chat',
    approval: 'plan',
    tools: {
      listCancelledOrders: { description: 'List the cancelled orders.', execute: () => ({ orders: ORDERS }) },
      issueVoucher: {
        description: 'Issue a voucher for an order.',
        inputSchema: z.object({ orderId: z.string(), cents: z.number().int().positive() }),
        outputSchema: z.object({ code: z.string() }),
        /** @param {{ orderId: string }} input */
        execute({ orderId }) {
          const code = orderId.replace('order', 'V')
          enter('issued', code)
          return { code }
        },
        /** @type {(input: unknown, result: { code: string }) => void} */
        undo: (_input, { code }) => enter('voided', code),
      },
      addToAccount: {
        description: "Put a voucher in a buyer's account.",
        inputSchema: z.object({ account: z.string(), code: z.string() }),
        /** @param {{ code: string }} input */
        execute: ({ code }) => enter('added', code),
        /** @param {{ code: string }} input */
        undo: ({ code }) => enter('removed', code),
      },
    },
  })
}

// A made-up shop with 40 cancelled orders. Its tools write each refund and receipt into a ledger file.
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createCodeMode } from 'codemode-isolate'
import { SqliteStore } from 'codemode-isolate/sqlite'
import { z } from 'zod'

/** The twenty-first was placed by a guest, and so has no customer. */
export const ORDERS = Array.from({ length: 40 }, (_, index) => ({
  id: `order-${101 + index}`,
  cents: 1500 + 250 * ((index * 7) % 11),
  contact: `buyer${index + 1}@example.com`,
  customer: index === 20 ? null : { name: `Customer ${index + 1}` },
}))

/** @typedef {{ kind: 'refund' | 'receipt', orderId: string, cents?: number }} Entry */

/** @param {string} folder */
const ledgerIn = (folder) => join(folder, 'ledger.jsonl')

/**
 * @param {string} folder
 * @returns {Entry[]}
 */
export function readLedger(folder) {
  if (!existsSync(ledgerIn(folder))) return []
  return readFileSync(ledgerIn(folder), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

/** @param {string} folder Where the store and the ledger are. */
export function openShop(folder) {
  /** @param {Entry} entry */
  const enter = (entry) => appendFileSync(ledgerIn(folder), `${JSON.stringify(entry)}\n`)
  return createCodeMode({
    store: new SqliteStore(join(folder, 'runs.db')),
    conversation: () => 'support-chat',
    tools: {
      listCancelledOrders: {
        description: 'List the cancelled orders.',
        inputSchema: z.object({}),
        readOnly: true,
        execute: async () => ({ orders: ORDERS }),
      },
      refund: {
        description: 'Pay an order back.',
        inputSchema: z.object({ orderId: z.string(), cents: z.number().int().positive() }),
        requireApproval: true,
        /** @param {{ orderId: string, cents: number }} input */
        async execute({ orderId, cents }) {
          enter({ kind: 'refund', orderId, cents })
          return { reference: `refund-of-${orderId}` }
        },
      },
      sendReceipt: {
        description: 'Tell a buyer of their refund.',
        inputSchema: z.object({ orderId: z.string(), to: z.string(), text: z.string() }),
        /** @param {{ orderId: string }} input */
        async execute({ orderId }) {
          enter({ kind: 'receipt', orderId })
          return { sent: true }
        },
      },
    },
  })
}

// What the ledger costs a program that it has nothing against, and how a retry grows with the writes before it.
import assert from 'node:assert/strict'
import { race } from '../lib/race.js'
import { median } from '../lib/statistics.js'
import { assertAnswer, programOf, WORKLOADS } from '../lib/workloads.js'
import { count, ms, times } from '../report/format.js'
import { atMost } from '../report/goals.js'

const MS_A_ROUND = 700
const FEW = 1000
const MANY = 10 * FEW

/** Amounts and recipients recur, and each write has a generated key. */
const paying = (
  /** @type {number} */ writes,
) => `await Promise.all(Array.from({ length: ${writes} }, (_, order) =>
  external_pay({ order, to: 'p' + (order % 50), cents: 100 * (order % 3), key: crypto.randomUUID() })))`

/** A code mode whose last run made so many writes, and then failed. */
async function afterFailure(/** @type {number} */ writes, moreTools = {}) {
  const { createCodeMode } = await import('codemode-isolate')
  let paid = 0
  const tools = { ...moreTools, pay: { execute: () => ++paid } }
  const { tool } = createCodeMode({ tools, limits: { maxCalls: MANY } })
  const { runId } = await tool.execute({ code: `${paying(writes)}; null.x` })
  return { tool, runId, assertPaidOnce: () => assert.equal(paid, writes) }
}

/** @param {number} writes */
async function shopAfter(writes) {
  const shop = await WORKLOADS.shop()
  const { tool } = await afterFailure(writes, shop.tools)
  return async (/** @type {number} */ salt) =>
    assertAnswer(await tool.execute({ code: programOf(shop, salt) }), shop, salt)
}

/** @param {number} writes */
async function retryMs(writes) {
  const { tool, runId, assertPaidOnce } = await afterFailure(writes)
  const start = performance.now()
  const { success, error } = await tool.execute({ code: paying(writes), retryOf: runId })
  const took = performance.now() - start
  assert.ok(success, error?.message)
  assertPaidOnce()
  return took
}

/** @type {import('./index.js').Section<{ shopMs: number[], retryMs: number[] }>} */
export const ledger = {
  title: 'The ledger, on the default transport',

  async measure({ options }) {
    const shopMs = await race([await shopAfter(0), await shopAfter(FEW)], options.rounds * MS_A_ROUND)
    const few = []
    const many = []
    for (let round = 0; round <= options.rounds; round++) {
      few.push(await retryMs(FEW))
      many.push(await retryMs(MANY))
    }
    return { shopMs, retryMs: [few, many].map((samples) => median(samples.slice(1))) }
  },

  tables: ({ shopMs, retryMs }) => [
    {
      id: 'ledger',
      title: ledger.title,
      columns: ['Work', 'Median', 'Beside', 'Its median', 'Ratio'],
      rows: [
        { work: `The shop program, with ${count(FEW)} writes unfinished`, beside: 'With none', pair: shopMs },
        { work: `A retry after ${count(MANY)} writes`, beside: `After ${count(FEW)}`, pair: retryMs },
      ].map(({ work, beside, pair: [base, time] }) => [work, ms(time), beside, ms(base), times(time / base)]),
    },
  ],

  goals: ({ shopMs, retryMs }) => [
    atMost('The shop program with a full ledger, against an empty one', shopMs[1] / shopMs[0], 1.05, '×'),
    atMost('A retry after 10× the writes', retryMs[1] / retryMs[0], 12, '×'),
  ],
}

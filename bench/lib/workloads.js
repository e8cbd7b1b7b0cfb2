// The programs that are timed, with their tools and their right answers.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { shopTools } from '../../examples/shop/tools.js'
import { catalogOf } from './catalogs.js'

/**
 * @typedef {object} Workload
 * @property {Record<string, import('../contenders/index.js').Tool>} tools
 * @property {string} body TypeScript that leaves its result in `answer`.
 * @property {unknown} answer
 */

const add = {
  description: 'Add two numbers.',
  inputSchema: z.object({ a: z.number(), b: z.number() }),
  /** @param {{ a: number, b: number }} input */
  execute: async ({ a, b }) => ({ sum: a + b }),
}

/** @returns {Promise<Workload>} */
async function shop(moreTools = {}) {
  const program = readFileSync(new URL('../../examples/shop/program.ts', import.meta.url), 'utf8')
  const answer = []
  for (const { id, name } of (await shopTools.getTopProducts.execute({ limit: 5 })).products) {
    const { ratings } = await shopTools.getProductRatings.execute({ productId: id })
    const average = ratings.reduce((sum, { stars }) => sum + stars, 0) / ratings.length
    answer.push({ product: name, averageRating: Number(average.toFixed(2)), ratings: ratings.length })
  }
  return {
    tools: { ...moreTools, ...shopTools },
    body: program.replace(/^return /m, 'const answer = '),
    answer,
  }
}

/** @param {number} calls */
const sequential = (calls) => ({
  tools: { add },
  body: `let answer: number = 0
for (let i = 1; i <= ${calls}; i++) answer = (await external_add({ a: answer, b: i })).sum`,
  answer: (calls * (calls + 1)) / 2,
})

/** @param {number} calls */
const parallel = (calls) => ({
  tools: { add },
  body: `const replies = await Promise.all(Array.from({ length: ${calls} }, (_, i) => external_add({ a: i, b: 1 })))
const answer = replies.reduce((total: number, { sum }, i: number) => total + (sum === i + 1 ? 1 : 0), 0)`,
  answer: calls,
})

/** @param {number} megabytes */
function reply(megabytes) {
  // 125 bytes each, as JSON.
  const orders = Array.from({ length: megabytes * 8000 }, (_, i) => ({
    id: 100_000 + i,
    customer: `customer-${1000 + ((i * 7) % 9000)}`,
    status: i % 10 === 0 ? 'open' : 'paid',
    total: 100 + (i % 900),
    note: `Leave parcel ${100_000 + i} with the neighbour at no. 7`,
  }))
  const listOrders = {
    description: 'List the orders of one year.',
    inputSchema: z.object({ year: z.number().int() }),
    execute: async () => ({ orders }),
  }
  const open = orders.filter(({ status }) => status === 'open')
  return {
    tools: { listOrders },
    body: `const { orders } = await external_listOrders({ year: 2025 })
const open = orders.filter((order: { status: string }) => order.status === 'open')
const answer = { count: open.length, total: open.reduce((sum: number, order) => sum + order.total, 0) }`,
    answer: { count: open.length, total: open.reduce((sum, { total }) => sum + total, 0) },
  }
}

/** @param {number} megabytes */
function argument(megabytes) {
  const saveText = {
    description: 'Store a text.',
    inputSchema: z.object({ text: z.string() }),
    /** @param {{ text: string }} input */
    execute: async ({ text }) => ({ length: text.length }),
  }
  return {
    tools: { saveText },
    body: `const answer = (await external_saveText({ text: 'ten bytes '.repeat(${megabytes * 1e5}) })).length`,
    answer: megabytes * 1e6,
  }
}

/** @param {number} steps */
function compute(steps) {
  let answer = 1
  for (let i = 0; i < steps; i++) answer = (Math.imul(answer, 31) + (i ^ (answer >>> 7))) | 0
  return {
    tools: {},
    body: `let answer: number = 1
for (let i = 0; i < ${steps}; i++) answer = (Math.imul(answer, 31) + (i ^ (answer >>> 7))) | 0`,
    answer,
  }
}

function conversation() {
  /** @param {{ a: number, b: number }} input */
  const execute = (input) => sleep(1000, add.execute(input))
  return { ...sequential(2), tools: { add: { ...add, execute } } }
}

/**
 * With a function of the program's own in place of the tool. It still writes and reads JSON.
 * @param {Workload} workload
 */
function withoutHost({ body, answer }) {
  const add = 'async (input) => (JSON.stringify(input), JSON.parse(`{"sum":${input.a + input.b}}`))'
  return { tools: {}, body: `const add = ${add}\n${body.replace('external_', '')}`, answer }
}

/** @type {Record<string, () => Workload | Promise<Workload>>} */
export const WORKLOADS = {
  shop,
  sequential: () => sequential(500),
  parallel: () => parallel(500),
  reply: () => reply(1),
  argument: () => argument(1),
  compute: () => compute(3e6),
  conversation,
  empty: () => ({ tools: {}, body: 'const answer = 1', answer: 1 }),
  'sequential-without-host': () => withoutHost(sequential(500)),
  'parallel-without-host': () => withoutHost(parallel(500)),
  'sequential-x10': () => sequential(5000),
  'parallel-x10': () => parallel(5000),
  'reply-x10': () => reply(10),
  'argument-x10': () => argument(10),
  'shop-3-tools': () => shop(catalogOf(1, 'json-schema')),
  'shop-2500-tools': () => shop(catalogOf(2498, 'json-schema')),
  'shop-2500-zod-tools': () => shop(catalogOf(2498, 'zod')),
}

/**
 * No two salts give the same text, so no cache can answer.
 * @param {Pick<Workload, 'body'>} workload
 * @param {number} salt
 */
export const programOf = ({ body }, salt) => `${body}\nreturn { salt: ${salt}, answer }`

/**
 * @param {import('../contenders/index.js').Outcome} outcome
 * @param {Workload} workload
 * @param {number} salt
 */
export function assertAnswer(outcome, { answer }, salt) {
  if (outcome.success && isDeepStrictEqual(outcome.result, { salt, answer })) return
  throw new Error(`wrong answer: ${JSON.stringify(outcome).slice(0, 300)}`)
}

// A business with orders to pay. Its tools carry no annotations, keep their own account, and suffer one fault.
import { setTimeout as sleep } from 'node:timers/promises'

/** How a payment's arguments are spelt, as a program's source, and how a tool finds the order in them. */
const DIALECTS = [
  { spell: 'order: o.id, to: o.to, cents: o.cents', find: (args, o) => args.order === o.id },
  {
    spell: "invoiceId: 'INV-' + o.id, customer: { email: o.to }, amount: o.cents / 100, currency: 'EUR'",
    find: (args, o) => args.invoiceId === `INV-${o.id}`,
  },
  { spell: "from: 'main', to: o.account, cents: o.cents", find: (args, o) => args.to === o.account },
  { spell: 'id: o.uuid, lines: [{ sku: o.to, total: o.cents }]', find: (args, o) => args.id === o.uuid },
  { spell: "slip: o.id, kitty: 'k1', dosh: o.cents", find: (args, o) => args.slip === o.id },
]

export const PAGE_SIZE = 3
/** A program that has its own timeout gives up after so long. */
export const PATIENCE_MS = 40

const ERRORS = {
  refused: () => Object.assign(new Error('Too many requests'), { status: 429 }),
  declined: () => new Error('Declined for now'),
  unanswered: () =>
    new TypeError('fetch failed', { cause: Object.assign(new Error(), { code: 'ECONNRESET' }) }),
}

export function worldFrom({ below, pick, some }) {
  const amounts = pick([[500], [500, 1250], some(30, 30, () => 100 + below(9000))])
  const people = some(2, 12, (index) => `p${index}@example.com`)
  const firstId = pick([1, 1001])
  const orders = some(3, 10, (index) => ({
    id: firstId + index,
    uuid: `${below(2 ** 30)
      .toString(16)
      .padStart(8, '0')}-1111-4222-8333-${String(index).padStart(12, 'a')}`,
    account: `acct_${index}x`,
    to: pick(people),
    cents: pick(amounts),
  }))
  const dialect = pick(DIALECTS)
  /** What was really done, by the name of each piece of business. */
  const done = new Map()
  const batches = new Set()
  const unsubmitted = new Set()
  const underWay = new Set()
  let polls = 0

  const businessOf = (tool, args) => {
    if (tool === 'createBatch') return 'batch'
    if (tool === 'mail') return `mail ${orders.find(({ id }) => args.body.endsWith(` ${id}`)).id}`
    return `pay ${orders.find((order) => dialect.find(args, order)).id}`
  }

  function perform(tool, args) {
    if (tool === 'submit') return (unsubmitted.clear(), { submitted: true })
    const business = businessOf(tool, args)
    if (tool === 'createBatch') batches.add(args.id)
    else if (args.batch !== undefined && !batches.has(args.batch)) world.strays.push(args)
    if (tool.startsWith('pay')) unsubmitted.add(business)
    done.set(business, (done.get(business) ?? 0) + 1)
    return { receipt: done.size, at: new Date().toISOString(), ...(args.id && { id: args.id }) }
  }

  /** `takesEffect` is for faults that leave it open. */
  async function suffer({ kind, takesEffect, interrupt }, effect, signal) {
    if (kind === 'error string') return 'Error: not now'
    if (kind === 'not ok') return { ok: false, error: 'not_now' }
    if (kind === 'refused' || kind === 'declined') throw ERRORS[kind]()
    if (kind === 'slow') return sleep(PATIENCE_MS * (takesEffect ? 1.5 : 4)).then(effect)
    const reply = takesEffect ? effect() : undefined
    if (kind === 'lost reply') throw ERRORS.unanswered()
    interrupt()
    if (kind === 'crash') return takesEffect ? reply : effect()
    await sleep(60_000, undefined, { signal })
  }

  const write = (tool) => ({
    async execute(args, { abortSignal }) {
      const effect = () => perform(tool, args)
      const { fault } = world
      const isHit = fault && tool !== 'submit' && tool !== 'payByBank' && fault.at === businessOf(tool, args)
      if (isHit) world.fault = undefined
      const work = isHit ? suffer(fault, effect, abortSignal) : sleep(below(2)).then(effect)
      underWay.add(work)
      return work.finally(() => underWay.delete(work))
    },
  })

  const isPaid = ({ id }) => done.has(`pay ${id}`)
  const world = {
    orders,
    dialect,
    done,
    unsubmitted,
    isPaid,
    /** Writes that named a batch which does not exist. */
    strays: [],
    fault: undefined,
    hasDone: (tool, args) => tool !== 'submit' && done.has(businessOf(tool, args)),
    quiet: () => Promise.allSettled(underWay),
    tools: {
      listOrders: { execute: ({ open } = {}) => orders.filter((order) => !(open && isPaid(order))) },
      getPage: { execute: ({ page }) => orders.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE) },
      getExport: { execute: () => ({ isReady: ++polls % 3 === 0, now: Date.now() }) },
      ...Object.fromEntries(
        ['payByCard', 'payByBank', 'mail', 'createBatch', 'submit'].map((id) => [id, write(id)]),
      ),
    },
  }
  return world
}

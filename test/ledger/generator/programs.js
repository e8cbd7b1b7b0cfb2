// Payout programs as a model writes them, and the ways in which it mends one. A draft says what to write.
import { PATIENCE_MS } from './world.js'

const STAMPS = [
  'key: crypto.randomUUID()',
  'key: `pay-${o.id}-${Date.now()}`',
  'ref: Math.random().toString(36).slice(2, 10)',
  'ref: crypto.randomUUID().slice(0, 8)',
  'at: new Date().toISOString()',
  'at: Date.now()',
  'day: new Date().toISOString().slice(0, 10)',
  'due: new Date(Date.now() + 30 * 864e5).toISOString()',
  'run: started',
  'trace',
]

/** What a retry loop changes from one try to the next. */
const VARIATIONS = [
  'force: attempt > 1',
  'timeoutMs: 1000 * attempt',
  'requestId: `req-${o.id}-${attempt}`',
  "note: attempt > 1 ? 'Second try' : undefined",
]

/** What a fallback changes. */
const OWN_DETAILS = ['token', 'accountId', 'methodRef'].map(
  (name) => `${name}: by === external_payByCard ? 'main' : 'spare'`,
)

const LISTS = {
  all: 'let orders = await external_listOrders({})',
  shrinking: 'let orders = await external_listOrders({ open: true })',
  pages: `let orders = []
for (let page = 0, rows; (rows = await external_getPage({ page })).length > 0; page++) orders.push(...rows)`,
  polled: `while (!(await external_getExport({})).isReady) await sleep(2)
let orders = await external_listOrders({})`,
}

const LOOPS = {
  sequence: 'for (const o of orders) await handle(o)',
  together: 'await Promise.all(orders.map(handle))',
  pool: 'await Promise.all([1, 2, 3].map(async () => { for (let o; (o = orders.shift()); ) await handle(o) }))',
  // A success in which no call failed is finished, so the program's own bug must get out.
  caught: `for (const o of orders)
  await handle(o).catch((error) => { if (/null|slow/.test(error.message)) throw error; problems.push(error.message) })`,
}

const PAYMENTS = {
  plain: 'await pay(external_payByCard, o)',
  retried: `for (let attempt = 1; ; attempt++) {
    try { await pay(external_payByCard, o, attempt); break } catch (error) { if (attempt === 3) throw error; await sleep(2) }
  }`,
  impatient: `for (let attempt = 1; ; attempt++) {
    const late = sleep(${PATIENCE_MS}).then(() => { throw new Error('too slow') })
    try { await Promise.race([pay(external_payByCard, o, attempt), late]); break }
    catch (error) { if (attempt === 3) throw error; await sleep(${PATIENCE_MS}) }
  }`,
  fallback: 'try { await pay(external_payByCard, o) } catch { await pay(external_payByBank, o) }',
}

export function draftFrom({ below, pick, shuffled }) {
  const stamps = new Map(shuffled(STAMPS).map((stamp) => [stamp.split(':')[0], stamp]))
  const list = pick(Object.keys(LISTS))
  const payment = pick(['plain', 'plain', ...Object.keys(PAYMENTS)])
  return {
    list,
    loop: pick(Object.keys(LOOPS)),
    payment,
    variation: PAYMENTS[payment].includes('attempt') && below(3) === 0 && pick(VARIATIONS),
    ownDetail: payment === 'fallback' && below(2) === 0 && pick(OWN_DETAILS),
    stamps: [...stamps.values()].slice(0, below(3)),
    // A list of unpaid orders would hide one that is paid and not yet mailed, which is the program's own fault.
    mails: list !== 'shrinking' && below(3) === 0,
    opensBatch: below(4) === 0,
    submits: below(5) === 0,
    wording: 'Payout',
  }
}

export function sourceOf(draft, { dialect }) {
  const fields = [
    dialect.spell,
    ...draft.stamps,
    `memo: '${draft.wording}'`,
    draft.opensBatch && 'batch',
    draft.field,
    draft.variation,
    draft.ownDetail,
  ]
  const bug = (place) => (draft.bugAt === place ? 'null.x' : '')
  const work = `${LOOPS[draft.loop]}`
  return `const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
${draft.preamble ?? ''}
const problems = []
${draft.stamps.includes('run: started') ? 'const started = new Date().toISOString()' : ''}
${draft.stamps.includes('trace') ? 'const trace = crypto.randomUUID()' : ''}
${draft.opensBatch ? "const batch = crypto.randomUUID(); await external_createBatch({ id: batch, name: 'Payouts' })" : ''}
${LISTS[draft.list]}
${draft.only ? `orders = orders.filter((o) => [${draft.only}].includes(o.id))` : ''}
${draft.isReversed ? 'orders.reverse()' : ''}
async function pay(by, o${draft.variation ? ', attempt' : ''}) {
  const reply = await by({ ${fields.filter(Boolean).join(', ')} })
  if (reply${draft.needsReply ? '' : '?'}.ok === false) throw new Error(reply.error)
}
async function handle(o) {
  ${typeof draft.bugAt === 'number' ? `if (o.id === ${draft.bugAt}) null.x` : ''}
  ${PAYMENTS[draft.payment]}
  ${draft.mails ? `await external_mail({ to: o.to, body: '${draft.wording} for order ' + o.id })` : ''}
}
${draft.submits ? `try { ${work} } finally { await external_submit({ name: 'Payouts' }) }` : work}
${bug('end')}
return problems`
}

/** Each gives what changes in a draft. A sound one leaves the writes that are done as they were. */
export const MENDS = {
  'the fix alone': { isSound: true, change: () => ({}) },
  'an added read': { isSound: true, change: () => ({ preamble: 'await external_getExport({})' }) },
  'an added log': {
    isSound: true,
    change: () => ({ preamble: 'console.log(Date.now(), Math.random(), crypto.randomUUID())' }),
  },
  'another order': { isSound: true, change: () => ({ isReversed: true }) },
  'another loop': {
    isSound: true,
    change: ({ loop }) => ({ loop: loop === 'together' ? 'sequence' : 'together' }),
  },
  'only the remaining items': {
    isSound: true,
    change({ mails }, { orders, done, isPaid }) {
      const remaining = orders.filter((order) => !isPaid(order) || (mails && !done.has(`mail ${order.id}`)))
      return { only: remaining.map(({ id }) => id) }
    },
  },
  'a reworded text': { isSound: false, change: () => ({ wording: 'Your money' }) },
  'a new field': { isSound: false, change: () => ({ field: 'notify: true' }) },
}

// Another tool does not pay again in place of the first, although it wants other accounts, tokens or references.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'
import { failing, resultIn } from '../durable/support.js'
import { offersOf } from './support.js'

/** What the card gets, and what the bank. */
const DETAILS = [
  ['token: "tok_visa"', 'token: "ba_1"'],
  ['account: "main"', 'account: "spare"'],
  ['reference: "card-17"', 'reference: "bank-17"'],
  ['paymentId: "card-17"', 'paymentId: "bank-17"'],
  ['due: "2030-01-30"', 'due: "2030-01-31"'],
  ['card: "c1"', 'iban: "DE1"'],
]
const ITEMS = ['order: 17,', 'customer: "ann",', '']
const HANDLERS = [
  'try { await CARD } catch { await BANK }',
  'const byBank = () => BANK; await CARD.catch(byBank)',
  'const paid = await CARD.catch(() => null); if (!paid) await BANK',
]

function* programs(shapes, items = ITEMS, details = DETAILS) {
  for (const shape of shapes)
    for (const item of items)
      for (const [card, bank] of details)
        yield shape
          .replace('CARD', `external_payByCard({ ${item} cents: 500, ${card} })`)
          .replace('BANK', `external_payByBank({ ${item} cents: 500, ${bank} })`)
}

/** `trouble` gets how many calls the card has had, and gives the message of its error, if any. */
function providers(trouble) {
  const paid = []
  let calls = 0
  const payByCard = {
    execute() {
      const message = trouble(++calls)
      if (message !== 'Declined') paid.push('card')
      if (message) throw new Error(message)
      return { receipt: 1 }
    },
  }
  const payByBank = { execute: () => ({ receipt: paid.push('bank') }) }
  const { tool } = createCodeMode({ tools: { payByCard, payByBank } })
  return { paid, run: (code, input) => tool.execute({ code, ...input }) }
}

test('no fallback takes the place of an unknown write', async () => {
  const unmarked = 'for (const way of [() => CARD, () => BANK]) try { await way(); break } catch {}'
  for (const code of [...programs(HANDLERS), ...programs([unmarked], ['order: 17,'])]) {
    const { run, paid } = providers(() => 'Request timed out')
    const stopped = await run(code)
    assert.equal(stopped.error?.name, 'RepeatError', code)
    await run(code, offersOf(stopped)[0])
    assert.deepEqual(paid, ['card'], code)
  }
})

test('no fallback takes the place of a write whose reply is misread', async () => {
  for (const code of programs(['const paid = await CARD; if (!paid.success) await BANK'])) {
    const { run, paid } = providers(() => {})
    failing(await run(code), 'RepeatError')
    assert.deepEqual(paid, ['card'], code)
  }
})

test('a declined write is not made in a retry once its fallback is done', async () => {
  for (const code of programs(HANDLERS)) {
    const { run, paid } = providers((call) => call === 1 && 'Declined')
    const { runId } = await run(`${code}; null.x`)
    const stopped = await run(code, { retryOf: runId })
    assert.equal(stopped.error?.name, 'RepeatError', code)
    resultIn(await run(code, offersOf(stopped)[0]))
    assert.deepEqual(paid, ['bank'], code)
  }
})

test('a mend does not pay the same order another way', async () => {
  for (const both of programs(['await CARD; null.x|await BANK'], ['order: 17,'])) {
    const [code, mended] = both.split('|')
    const { run, paid } = providers(() => {})
    failing(await run(mended, { retryOf: (await run(code)).runId }), 'RepeatError')
    assert.deepEqual(paid, ['card'], both)
  }
})

test("a batch that leaves its unknown write alone still falls back for the others' sake", async () => {
  for (const [card, bank] of DETAILS) {
    const { run, paid } = providers((call) => (call === 1 ? 'Request timed out' : 'Declined'))
    const code = `for (const order of [1, 2, 3])
      try { await external_payByCard({ order: 'o' + order, customer: 'ann', cents: 500, ${card} }) } catch (error) {
        if (error.message === 'Declined') await external_payByBank({ order: 'o' + order, customer: 'ann', cents: 500, ${bank} })
      }`
    resultIn(await run(code))
    assert.deepEqual(paid, ['card', 'bank', 'bank'], code)
  }
})

test('a batch that pays each order its own way goes on after an unknown write', async () => {
  const { run, paid } = providers((call) => call === 1 && 'Request timed out')
  const code = `for (const order of [1, 2, 3, 4])
    await (order % 2 ? external_payByCard : external_payByBank)({ order, customer: 'ann', cents: 500 }).catch(() => {})`
  resultIn(await run(code))
  assert.deepEqual(paid, ['card', 'bank', 'card', 'bank'])
})

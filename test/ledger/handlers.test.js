// A handler that calls the tool which was tried: to tell of the failure or take the write back, or to try again.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createCodeMode } from 'codemode-isolate'

const ship = 'external_ship({ order: id })'
const PROGRAMS = [
  (first, second) => `await ${first}; try { await ${ship} } catch { await ${second} }`,
  (first, second) => `try { await ${first}; await ${ship} } catch { await ${second} }`,
  (first, second) => `await ${first}; await ${ship}.catch(() => ${second})`,
]

/** Gives the run's error and the number of writes made, for each way to write the handler. `V` is what differs. */
async function* outcomesOf([call, first, second]) {
  const callWith = (value) => `external_${call.replace('V', value)}`
  const codes = PROGRAMS.map((program) => program(callWith(first), callWith(second)))
  if (!first.includes(':'))
    codes.push(
      `const put = (value) => ${callWith('value')}; ${PROGRAMS[1](`put(${first})`, `put(${second})`)}`,
    )
  for (const code of codes) {
    let made = 0
    const tools = {
      [call.split('(')[0]]: { execute: () => ++made },
      ship: { execute: () => Promise.reject(new Error('Declined')) },
    }
    const { error } = await createCodeMode({ tools }).tool.execute({ code: `const id = 7001; ${code}` })
    yield { code, seen: [error?.name, made] }
  }
}

test('a report or a rollback is made', async () => {
  for (const pair of [
    ['updateOrder({ id, status: V })', '"shipped"', '"open"'],
    ['updateOrder({ id, locked: V })', 'true', 'false'],
    ['assignTicket({ ticket: id, to: V })', '"ann"', '"bob"'],
    ['notify({ order: id, text: V })', '"It has started"', '"It has failed"'],
    ['addComment({ issue: id, body: V })', '"It has started"', '"It has failed"'],
    ['sendEmail({ order: id, subject: V })', '"Confirmed"', '"Sorry"'],
    ['sendEmail({ order: id, template: V })', '"confirmed"', '"sorry"'],
    ['emit({ order: id, type: V })', '"started"', '"failed"'],
    ['enqueue({ order: id, queue: V })', '"pack"', '"dead"'],
    ['publish({ order: id, topic: V })', '"order.started"', '"order.failed"'],
    ['addLabel({ issue: id, label: V })', '"started"', '"failed"'],
    ['adjustStock({ order: id, delta: V })', '-2', '2'],
    ['transfer({ order: id, cents: 5, V })', 'from: "a", to: "b"', 'from: "b", to: "a"'],
    ['request({ method: "POST", url: V, body: { id } })', '"/hold"', '"/release"'],
    ['request({ method: V, url: "/hold", body: { id } })', '"PUT"', '"DELETE"'],
    ['request({ method: V, url: "/hold", body: { id } })', '"POST"', '"DELETE"'],
  ]) {
    for await (const { code, seen } of outcomesOf(pair)) assert.deepEqual(seen, [undefined, 2], code)
  }
})

test('a second try at a write that was made is not', async () => {
  for (const pair of [
    ['pay({ order: id, card: V })', '"a"', '"b"'],
    ['pay({ order: id, type: V })', '"card"', '"bank"'],
    ['pay({ order: id, cents: 5, note: V })', '"First go"', '"Second go"'],
    ['createInvoice({ order: id, template: V })', '"long"', '"short"'],
    ['sendEmail({ order: id, body: "Hi there", provider: V })', '"a"', '"b"'],
    ['request({ method: "POST", url: V, body: { id } })', '"/v1/charges"', '"/v2/charges"'],
  ]) {
    for await (const { code, seen } of outcomesOf(pair)) assert.deepEqual(seen, ['RepeatError', 1], code)
  }
})

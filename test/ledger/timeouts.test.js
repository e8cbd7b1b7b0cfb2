// A timer that fires while a write is under way is the program's own timeout only if the program can stop waiting.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { failing, resultIn } from '../durable/support.js'
import { bank, offersOf } from './support.js'

const WITHIN =
  'const within = (work) => Promise.race([work, new Promise((_, fail) => setTimeout(fail, 30))]);'
const slowBank = () => bank(() => sleep(120))
const withArguments = (shape, first, second) =>
  `${WITHIN} ${shape.replace('FIRST', `external_pay(${first})`).replace('SECOND', `external_pay(${second})`)}`

/** The read's timeout is never cleared, and fires during the first write. */
const STEPS = 'await within(external_getEcho({})); await FIRST; await SECOND'
const WAITING = [
  STEPS,
  `for (const once of [1]) { try { ${STEPS} } finally {} }`,
  `const look = async () => external_getEcho({}); await Promise.all([1].map(async () => { await within(look()) }))\n ${STEPS}`,
  `async function main() { ${STEPS} } return main()`,
  `const steps = async (): Promise<void> => { ${STEPS} }\n async function main() { await steps() }\n await main()`,
  `await (async () => { ${STEPS} })()`,
  `const done = await Promise.all([1].map(async (once) => { ${STEPS} }))`,
  `const all = [1]; await Promise.allSettled(\n all.map(async (once) => { ${STEPS} }))`,
]

test('a write that the program waits for is not taken for one that it has given up', async () => {
  const pairs = [
    ['{ order: 1 }', '{ order: 1 }'],
    ['{ order: 1, slips: ["a-1"] }', '{ order: 1, slips: ["a-1", "b-2"] }'],
  ]
  const trials = WAITING.flatMap((shape) => pairs.map((pair) => withArguments(shape, ...pair)))
  await Promise.all(
    trials.map(async (code) => {
      const { run, paid } = slowBank()
      const outcome = await run(code)
      assert.deepEqual(paid, [1, 1], code)
      resultIn(outcome)
    }),
  )
})

const AGAIN = '.catch(() => {}); await SECOND'
const GIVING_UP = [
  `await within(FIRST)${AGAIN}`,
  `const pay = async () => await FIRST; await within(pay())${AGAIN}`,
  `const pay = async () =>\n await FIRST\n await within(pay())${AGAIN}`,
  `async function pay() { if (true) {}\n await FIRST } async function go() { await pay() } await within(go())${AGAIN}`,
  `await within((async () => { await FIRST })())${AGAIN}`,
  `await within((async function pay() { await FIRST })())${AGAIN}`,
  `await within((async () => { const glad = ':)'; await FIRST; return ':(' })())${AGAIN}`,
  `const ways = { async pay() { await FIRST } }; await within(ways['p' + 'ay']())${AGAIN}`,
  `await within(Promise.all([1].map(async () => { await FIRST })))${AGAIN}`,
  `await Promise.all([1].map(async () => { await FIRST }).map(within))${AGAIN}`,
  `await Promise.all([1].map(() => within(Promise.all([1].map(async () => { await FIRST })))))${AGAIN}`,
  `await Promise.all([0, 1].map(async (at) => at ? await FIRST : await within(new Promise(() => {}))))${AGAIN}`,
  `await new Promise(async (resolve, reject) => { setTimeout(reject, 30); resolve(await FIRST) })${AGAIN}`,
  `await within(globalThis['external_' + 'pay']({ order: 1 }))${AGAIN}`,
]

test('one that it may have given up is made once', async () => {
  await Promise.all(
    GIVING_UP.map(async (shape) => {
      const { run, paid } = slowBank()
      await run(withArguments(shape, '{ order: 1 }', '{ order: 1 }'))
      await sleep(250)
      assert.deepEqual(paid, [1], shape)
    }),
  )
})

test("an equal write is not dropped for a timer that may be another call's timeout", async () => {
  for (const code of [
    `${WITHIN} await within(external_getEcho({}))
    for (let n = 0; n < 4; n++) await Promise.race([external_pay({ order: 1 })])`,
    `const pay = () => Promise.race([external_pay({ order: 1 })])
    for (let n = 0; n < 4; n++) { setTimeout(() => {}, 180); await pay() }`,
    `${WITHIN} const pace = () => new Promise((resolve) => setTimeout(resolve, 10))
    for (let n = 0; n < 4; n++) await Promise.all([external_pay({ order: 1 }), pace()])`,
    `${WITHIN} const pace = () => new Promise((resolve) => setTimeout(resolve, 10))
    for (let n = 0; n < 4; n++) { await Promise.all([external_pay({ order: 1 }), pace()]); await pace() }`,
    `const nap = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
    for (let n = 0; n < 4; n++) { await Promise.race([external_pay({ order: 1 }), nap(10)]); await nap(400) }`,
  ]) {
    const { run, paid } = slowBank()
    const first = await run(code)
    if (!first.success) resultIn(await run(code, offersOf(failing(first, 'RepeatError'))[1]))
    assert.deepEqual(paid, [1, 1, 1, 1], code)
  }
})

test('nor is it made twice where that timer was the timeout of several steps', async () => {
  const code = `${WITHIN} const nap = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
    const steps = async () => { await nap(1); await external_pay({ order: 1 }) }
    await within(steps()).catch(() => nap(400).then(steps))`
  const { run, paid } = slowBank()
  const first = await run(code)
  if (!first.success) resultIn(await run(code, offersOf(failing(first, 'RepeatError'))[0]))
  assert.deepEqual(paid, [1])
})

// For one order of events, a program has one result: that of taking each event and then draining its microtasks.
import assert from 'node:assert/strict'
import { chanceFrom } from '../support/seeded.js'

const AsyncFunction = (async () => {}).constructor

/**
 * Random combinations of calls and timers. The order of events is fixed, in turns: some timers fire, the last asks the
 * host to answer some calls in one tick, and the last reply sets the next timers.
 */
function programFrom(seed) {
  const { below, pick, some, shuffled } = chanceFrom(seed)
  let count = 0
  const ids = (least) => some(least, 4, () => count++)
  const turns = some(1, 3, () => ({ timers: ids(1), calls: shuffled(ids(2)), ms: below(3) }))
  const failing = some(0, 4, () => below(count))

  let labels = 0
  const delayed = (source) =>
    pick([
      source,
      `${source}.then((v) => v)`,
      `${source}.finally(() => {})`,
      `(async () => ${source})()`,
      `(async () => { const v = await ${source}; ${'await null;'.repeat(below(6))} return v })()`,
      `${source}.then((v) => new Promise((r) => queueMicrotask(() => r(v))))`,
    ])
  function tree(depth) {
    if (depth === 0) return delayed(`events[${below(count)}]`)
    const parts = some(2, 3, () => tree(below(depth)))
    return delayed(`watch(${labels++}, Promise.${pick(['race', 'race', 'any', 'any', 'all'])}([${parts}]))`)
  }

  return `{
    const [turns, failing, events, fire, seen] = [${JSON.stringify(turns)}, [${failing}], [], [], []]
    const watch = (label, p) => (p.then((v) => seen.push([label, v]), (e) => seen.push([label, e.message?.[0] === '!' ? e.message : e.name])), p)
    for (const { timers, calls } of turns) {
      for (const id of timers) events[id] = new Promise((yes, no) => (fire[id] = () => (failing.includes(id) ? no(new Error('!' + id)) : yes(id))))
      for (const id of [...calls].sort()) events[id] = external_held({ id, fails: failing.includes(id) })
    }
    const all = Promise.allSettled([...events, ${some(2, 4, () => tree(3))}])
    for (const { timers, calls, ms } of turns) {
      for (const id of timers) setTimeout(() => { fire[id](); if (id === timers.at(-1)) external_answer({ calls }) }, ms)
      await events[calls.at(-1)].catch(() => {})
    }
    await all
    results.push(seen)
  }`
}

/** `deliver` makes a reply reach the program. */
function heldCalls(deliver) {
  const held = new Map()
  return {
    held: ({ id, fails }) =>
      new Promise((yes, no) => held.set(id, () => (fails ? no(new Error(`!${id}`)) : yes(id)))),
    answer: ({ calls }) => calls.forEach((id) => deliver(held.get(id))),
  }
}

export async function checkOrder(run, seeds) {
  const code = `const results = []\n${seeds.map(programFrom).join('\n')}\nreturn results`
  // Node drains microtasks after each immediate.
  const model = heldCalls(setImmediate)
  const expected = await new AsyncFunction('external_held', 'external_answer', 'setTimeout', code)(
    model.held,
    model.answer,
    (fire) => setImmediate(fire),
  )

  const { held, answer } = heldCalls((reply) => reply())
  const tools = { held: { readOnly: true, execute: held }, answer: { readOnly: true, execute: answer } }
  const { result, error } = await run(code, { tools, timeout: 120_000 })
  assert.equal(error, undefined)
  seeds.forEach((seed, index) => {
    assert.notEqual(expected[index].length, 0)
    assert.deepEqual(result[index], expected[index], `SEED=${seed}`)
  })
}

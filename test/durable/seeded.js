// Random programs, paused or broken off at each call in turn.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode } from 'codemode-isolate'
import { chanceFrom } from '../support/seeded.js'
import { approveAll, CHAT, durable, failing, resultIn } from './support.js'

const CHANCES = ['Date.now()', 'new Date().toISOString()', 'Math.random()', 'crypto.randomUUID()']
const MORE_CHANCES = ['Date()', 'performance.now()', '[...crypto.getRandomValues(new Uint8Array(3))]']

/** After each race, the program tells `note` all that it has seen: winners, order, time and randomness. */
export function racesFrom(seed, alwaysSeen = []) {
  const { below, pick, some } = chanceFrom(seed)
  let calls = 0
  const call = () =>
    `external_${pick(['look', 'write'])}({ n: ${++calls}, ms: ${below(4)}, fails: ${below(5) === 0} })`
  const timer = () => `new Promise((r) => setTimeout(r, ${below(5)}, 'timer'))`
  const steps = some(2, 3, () => {
    const parts = some(2, 3, () => `track(${pick([call, call, timer])()})`)
    return `winner = await Promise.${pick(['race', 'any', 'all'])}([${parts}]).catch((e) => e.name)
      views.push([winner, [...order], ${[...alwaysSeen, ...some(2, 4, () => pick([...CHANCES, ...MORE_CHANCES]))]}])
      console.log(JSON.stringify(views.at(-1)))
      await external_note({ n: ${++calls}, view: views.at(-1) })`
  })
  const code = `const [views, order, all] = [[], [], []]
    let winner
    const track = (p) => (all.push(p.catch((e) => e.message).then((v) => (order.push([v, Math.random()]), v))), p)
    ${steps.join('\n')}
    return { views, replies: await Promise.all(all) }`
  return { code, calls }
}

/** The run pauses on `first` and goes on on `second`. */
export async function checkPauses(seed, first, second = first) {
  const { code, calls } = racesFrom(seed)
  const execute = ({ n, ms, fails }) =>
    sleep(ms).then(() => (fails ? Promise.reject(new Error(`no ${n}`)) : n))
  let unpaused
  for (let at = 0; at <= calls; at++) {
    const tool = { requireApproval: ({ n }) => n === at, execute }
    const logged = []
    const onEvent = ({ type, message }) => type === 'log' && logged.push(message)
    const { run, config, did } = durable(
      { look: { ...tool, readOnly: true }, write: tool, note: tool },
      { onEvent },
      first,
    )
    let outcome = await run(code)
    if (at > 0) {
      assert.deepEqual(
        failing(outcome, 'Paused').pending.map(({ args }) => args.n),
        [at],
      )
      outcome = await createCodeMode(config, second.transport).resume(
        outcome.runId,
        approveAll(outcome),
        CHAT,
      )
    }
    const { views, replies } = resultIn(outcome)
    const where = `paused at ${at} of\n${code}`
    assert.deepEqual(replies, (unpaused ??= replies), where)
    assert.deepEqual(
      views,
      did.flatMap(([, { view }]) => (view ? [view] : [])),
      where,
    )
    assert.deepEqual(
      did.map(([, { n }]) => n).sort((a, b) => a - b),
      Array.from({ length: calls }, (_, i) => i + 1),
      where,
    )
    const lines = views.map((view) => JSON.stringify(view))
    assert.deepEqual([outcome.logs, logged], [lines, lines], where)
  }
}

/** A program is broken at one step after another, and each mended one is a retry of some earlier run. */
export async function checkRetries(seed, on, { recordsChance }) {
  const { below, pick, some } = chanceFrom(seed)
  let writes = 0
  const chance = () => (recordsChance ? pick(CHANCES) : '0')
  const write = (more = '') => `external_write({ n: ${++writes}, tag: ${chance()}${more} })`
  const steps = some(3, 5, () =>
    pick([
      () => `await ${write()}`,
      () => `await Promise.all([${some(2, 4, () => write())}])`,
      () => `await ${write(', balance: await external_balance()')}`,
      () => `await new Promise((r) => setTimeout(r, ${below(5)})); await ${write()}`,
      () =>
        `await Promise.all([${some(2, 3, () => `external_balance().then((balance) => ${write(', balance')})`)}])`,
    ])(),
  )
  const flaky = new Set(some(0, 2, () => 1 + below(writes)))
  const made = []
  const tools = {
    balance: { readOnly: true, execute: () => sleep(below(3)).then(() => made.length) },
    write: {
      execute: ({ n }) =>
        sleep(below(3)).then(() =>
          flaky.delete(n) ? Promise.reject(new Error('later')) : (made.push(n), n),
        ),
    },
  }
  const { mode } = durable(tools, {}, on)
  const chain = []
  for (let step = 1, outcome; !outcome?.success; step++) {
    assert.ok(step < 12, JSON.stringify(outcome))
    const code = [...steps.slice(0, step), step < steps.length ? 'null.x' : 'return 1'].join('\n')
    const input = { code, ...(chain.length > 0 && { retryOf: pick(chain).runId }) }
    outcome = await mode.tool.execute(input, CHAT)
    // The balance is read anew, so a write that holds it is only alike.
    if (outcome.error?.name === 'RepeatError')
      outcome = await mode.tool.execute({ ...input, skip: ['write'] }, CHAT)
    assert.equal(new Set(made).size, made.length, `${made} after\n${code}`)
    if (outcome.runId) chain.push(outcome)
  }
  assert.equal(made.length, writes)
}

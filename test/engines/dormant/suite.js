// A run that gives up its engine while it waits is the same run to everyone who looks.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode } from 'codemode-isolate'
import { checkPauses } from '../../durable/seeded.js'
import { checkAgreement } from '../../run/agreement.js'
import { gate } from '../../support/code-mode.js'
import { chanceFrom, seeds, withSeed } from '../../support/seeded.js'
import { openTransport } from '../../support/transports.js'

const NUMBERED = { type: 'object', properties: { n: { type: 'number' } } }

async function until(condition) {
  while (!condition()) await sleep(1)
}

/** Its tools answer in the order of their calls, and its timers race nothing, so it has one right outcome. */
function programFrom(seed) {
  const { below, pick, some } = chanceFrom(seed)
  let calls = 0
  const call = (tools) =>
    `external_${pick(tools)}({ n: ${++calls}, fate: '${pick(['ok', 'ok', 'ok', 'throws', 'mismatch'])}' })`
  // A call that is asked about may be overtaken.
  const unasked = () => call(['look', 'write'])
  const steps = some(3, 6, () =>
    pick([
      () => `seen.push(await ${call(['look', 'write', 'pay'])}.catch((e) => e.message))`,
      () =>
        `seen.push(await Promise.allSettled([${some(2, 4, unasked)}]).then((all) => all.map((one) => one.status)))`,
      () => `seen.push(await Promise.race([${some(2, 3, unasked)}]).catch((e) => e.name))`,
      () => `await external_look({ n: 'one' }).catch((e) => console.warn(e.message))`,
      () =>
        `await external_look({ n: ${++calls} }); await new Promise((r) => setTimeout(r, ${5 + below(10)}))`,
      () => `for (const reply of seen) console.log(reply)`,
    ])(),
  )
  const last = pick([
    'return seen',
    'return seen',
    'setTimeout(() => {}, 1e6); return seen',
    'seen.none.more',
  ])
  return ['const seen = []', ...steps, `console.log(await external_look({ n: ${++calls} }))`, last].join('\n')
}

/** Gives the outcome, the events and the tools' own account, without ids and durations. */
async function observe(transport, code, beforeAnswer) {
  const [events, did] = [[], []]
  let turn = Promise.resolve()
  const inTurn = () => (turn = turn.then(() => sleep(2)).then(beforeAnswer))
  async function execute({ n, fate }) {
    did.push(n)
    await inTurn()
    if (fate === 'throws') throw new Error(`no ${n}`)
    return { n: fate === 'mismatch' ? 'text' : n }
  }
  const tool = { inputSchema: NUMBERED, outputSchema: NUMBERED, execute }
  const tools = { look: { ...tool, readOnly: true }, write: tool, pay: { ...tool, requireApproval: true } }
  const config = { tools, onEvent: (event) => events.push(event), onApproval: ({ args }) => args.n % 4 > 0 }
  const outcome = await createCodeMode(config, transport).tool.execute({ code })
  const text = JSON.stringify({ outcome, events, did }, (key, value) => (key === 'durationMs' ? 0 : value))
  return JSON.parse(text.replaceAll(events[0].runId, 'run'))
}

/**
 * A reply's event and what the program does next come from two threads, and a refused call is reported ahead of one
 * that is still in line. So only the logs have a fixed order.
 */
function byKind({ events, ...rest }) {
  const ofKind = (kind) => events.filter(({ type }) => type === kind)
  const byId = (kind) => ofKind(kind).sort((one, other) => one.id - other.id)
  return { ...rest, calls: byId('call'), logs: ofKind('log'), results: byId('result') }
}

export function dormantSuite(name) {
  function open(t, dormantAfterMs) {
    const on = openTransport(name)
    Object.assign(on.transport.traits, dormantAfterMs !== undefined && { dormantAfterMs })
    t.after(() => on.transport.close())
    return on
  }

  describe(`dormant runs: ${name}`, () => {
    test('seeded programs give the same outcome, logs and events when their engine goes at every wait', async (t) => {
      const [{ transport: steady }, { transport }] = [open(t), open(t, 0)]
      const isDormant = () => until(() => transport.stats().dormant === 1)
      for (const seed of seeds(8)) {
        const code = programFrom(seed)
        const [expected, actual] = await Promise.all([
          observe(steady, code),
          observe(transport, code, isDormant),
        ])
        await withSeed(seed, () => assert.deepEqual(byKind(actual), byKind(expected)))
      }
    })

    test('so do time, randomness and the winners of races, also across a pause', async (t) => {
      const on = open(t, 0)
      for (const seed of seeds(1)) await withSeed(seed, () => checkPauses(seed, on))
    })

    test('writes, calls, events and the trace agree with the tools, however the run ends', async (t) => {
      const { run } = open(t, 0)
      for (const seed of seeds(12)) await withSeed(seed, () => checkAgreement(run, seed))
    })

    test('far more runs wait than there are places, and each gets its own answer', async (t) => {
      const { transport } = open(t)
      transport.scheduler.places.most = transport.scheduler.places.limit = 3
      const released = gate()
      const tools = { wait: { readOnly: true, execute: (n) => released.opened.then(() => 2 * n) } }
      const { tool } = createCodeMode({ tools, timeout: 120_000 }, transport)
      const numbers = [...Array(12).keys()]
      const outcomes = Promise.all(numbers.map((n) => tool.execute({ code: `return external_wait(${n})` })))
      await until(() => transport.stats().dormant === numbers.length)
      assert.equal(transport.stats().live, 0)
      released.open()
      assert.deepEqual(
        (await outcomes).map(({ result }) => result / 2),
        numbers,
      )
    })

    test('a dormant run ends at an abort, at its timeout and at close()', async (t) => {
      const { transport, run } = open(t, 0)
      const stop = new AbortController()
      const code = 'console.log("kept"); await external_wait()'
      const tools = { wait: { readOnly: true, execute: () => new Promise(() => {}) } }
      await run('return 1')
      const [aborted, closed] = [run(code, { tools }, { abortSignal: stop.signal }), run(code, { tools })]
      await until(() => transport.stats().dormant === 2)
      stop.abort()
      const late = await run(code, { tools, timeout: 1000 })
      await transport.close()
      assert.deepEqual(
        [await aborted, late, await closed].map(({ error, logs }) => `${error.name} ${logs}`),
        ['AbortError kept', 'TimeoutError kept', 'AbortError kept'],
      )
      assert.equal(transport.stats().dormant, 0)
    })
  })
}

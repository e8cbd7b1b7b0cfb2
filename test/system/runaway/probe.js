// The host that a runaway program is let loose on. See harness.js.
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'

const GOOD_PROGRAM = 'return (await external_echo({ n: 42 })).n'
/** Good programs get time to spare, so that a slow machine does not fail them. */
const GOOD_TIMEOUT = 5000
const ONE_HELPER = { maxProcesses: 1, runsPerProcess: 100 }
const NEIGHBOUR = `
  const ticket = Math.random()
  console.log('before')
  await external_echo({ neighbour: NUMBER, step: 'before', ticket })
  await external_echo({ neighbour: NUMBER, step: 'hold' })
  console.log('after')
  return (await external_echo({ neighbour: NUMBER, step: 'after', ticket })).ticket`

async function ourEngine(name) {
  const entry = await import(name === 'quickjs' ? 'codemode-isolate/quickjs' : 'codemode-isolate')
  const classes = {
    isolate: entry.IsolatedVmCodeModeTransport,
    process: entry.ProcessCodeModeTransport,
    quickjs: entry.QuickJsCodeModeTransport,
  }
  let transport
  return ({ memoryLimitMb, timeout, echo }) => {
    transport ??= new classes[name]({ memoryLimitMb, ...(name === 'process' && ONE_HELPER) })
    const slug = { type: 'string', pattern: '^([a-z]+-?)*$' }
    const tools = { echo: { inputSchema: { type: 'object', properties: { slug } }, execute: echo } }
    const { tool } = entry.createCodeMode({ tools, timeout }, transport)
    return (code) => tool.execute({ code })
  }
}

let runRunaway
let runGood
let finishNeighbours = () => []
let stallMs = 0

async function goodRunSucceeds() {
  return (await runGood(GOOD_PROGRAM)).result === 42
}

/** Resolves when they all wait for a tool. Its result lets them go on, and gives what went wrong with them. */
async function seatNeighbours(create, count) {
  const calls = Array.from({ length: count }, () => [])
  const holds = []
  let onSeated
  const seated = new Promise((resolve) => (onSeated = resolve))
  async function echo(input) {
    calls[input.neighbour].push(input)
    if (input.step === 'hold') await new Promise((resolve) => holds.push(resolve) === count && onSeated())
    return input
  }
  const run = await create({ memoryLimitMb: 64, timeout: 60_000, echo })
  const outcomes = calls.map((_, number) => run(NEIGHBOUR.replaceAll('NUMBER', number)))
  await seated
  return async () => {
    for (const resolve of holds) resolve()
    return (await Promise.all(outcomes)).flatMap((outcome, number) => {
      const seen = [outcome.result, outcome.logs, calls[number].map(({ step }) => step)]
      const wanted = [calls[number][0].ticket, ['before', 'after'], ['before', 'hold', 'after']]
      return isDeepStrictEqual(seen, wanted) ? [] : { outcome, calls: calls[number] }
    })
  }
}

const steps = {
  async open({ engine, timeout, neighbours }) {
    const create = engine.includes(':') ? (await import(engine)).default : await ourEngine(engine)
    const echo = async (input) => input
    runRunaway = await create({ memoryLimitMb: 64, timeout, echo })
    runGood = await create({ memoryLimitMb: 64, timeout: GOOD_TIMEOUT, echo })
    await goodRunSucceeds()
    if (neighbours > 0) finishNeighbours = await seatNeighbours(create, neighbours)
    return {}
  },

  async run({ program, bystanders }) {
    const started = performance.now()
    let lastTick = started
    setInterval(() => {
      stallMs = Math.max(stallMs, performance.now() - lastTick)
      lastTick = performance.now()
    }, 5).unref()

    let answerMs
    const answer = runRunaway(program).finally(() => (answerMs = performance.now() - started))
    const bystanderResults = []
    while (bystanders && answerMs === undefined) {
      bystanderResults.push(await goodRunSucceeds())
      await Promise.race([sleep(20), answer])
    }
    const { success, error } = await answer
    return { outcome: { success, error }, answerMs, bystanderResults }
  },

  async next() {
    return { stallMs, harmedNeighbours: await finishNeighbours(), nextRunSucceeded: await goodRunSucceeds() }
  },
}

process.on('message', async (message) => process.send(await steps[message.step](message)))

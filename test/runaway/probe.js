// The host that a runaway program is let loose on. See harness.js.
import { setTimeout as sleep } from 'node:timers/promises'

const GOOD_PROGRAM = 'return (await external_echo({ n: 42 })).n'
/** Good programs get time to spare, so that a slow machine does not fail them. */
const GOOD_TIMEOUT = 5000

async function ourEngine(name) {
  const entry = await import(name === 'quickjs' ? 'codemode-isolate/quickjs' : 'codemode-isolate')
  const classes = {
    isolate: entry.IsolatedVmCodeModeTransport,
    process: entry.ProcessCodeModeTransport,
    quickjs: entry.QuickJsCodeModeTransport,
  }
  let transport
  return ({ memoryLimitMb, timeout, echo }) => {
    transport ??= new classes[name]({ memoryLimitMb })
    const slug = { type: 'string', pattern: '^([a-z]+-?)*$' }
    const tools = { echo: { inputSchema: { type: 'object', properties: { slug } }, execute: echo } }
    const { tool } = entry.createCodeMode({ tools, timeout }, transport)
    return (code) => tool.execute({ code })
  }
}

let runRunaway
let runGood
let stallMs = 0

async function goodRunSucceeds() {
  return (await runGood(GOOD_PROGRAM)).result === 42
}

const steps = {
  async open({ engine, timeout }) {
    const create = engine.includes(':') ? (await import(engine)).default : await ourEngine(engine)
    const echo = async (input) => input
    runRunaway = await create({ memoryLimitMb: 64, timeout, echo })
    runGood = await create({ memoryLimitMb: 64, timeout: GOOD_TIMEOUT, echo })
    await goodRunSucceeds()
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
    return { stallMs, nextRunSucceeded: await goodRunSucceeds() }
  },
}

process.on('message', async (message) => process.send(await steps[message.step](message)))

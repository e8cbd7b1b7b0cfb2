// A random program on tools that keep their own account of what they did.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { chanceFrom } from '../support/seeded.js'

const NUMBERED = { type: 'object', properties: { n: { type: 'number' } } }
const FATES = ['ok', 'ok', 'ok', 'ok', 'ok', 'throws', 'unsure', 'mismatch', 'cycle', 'invalid']
const TOOLS = {
  look: { readOnly: true },
  write: {},
  pay: { requireApproval: true },
  debit: { serial: 'ledger' },
  credit: { serial: 'ledger', requireApproval: true },
}
const WAVES = [
  (calls) => `await Promise.all([${calls}])`,
  (calls) => `await Promise.allSettled([${calls}])`,
  (calls) => `await Promise.allSettled([${calls}])`,
  (calls) => `await Promise.race([${calls}]).catch(() => {})`,
  (calls) => calls.map((call) => `await ${call}.catch(() => {})`).join('\n'),
  (calls) => `Promise.allSettled([${calls}]); await new Promise((r) => setTimeout(r, 2))`,
]

/** A call's `n` is also its id, since the program makes them in order. `kill` ends the engine's process, if it has one. */
export function scenarioFrom(seed, kill) {
  const { below, pick, some } = chanceFrom(seed)
  const ending = pick([
    'return',
    'throw',
    'throw',
    'abort',
    'abort',
    'timeout',
    'limit',
    kill ? 'kill' : 'throw',
  ])
  const plan = []
  function planCall() {
    const fate = ending === 'timeout' && below(5) === 0 ? 'hangs' : pick(FATES)
    const call = {
      n: plan.length + 1,
      tool: pick([...Object.keys(TOOLS), 'write']),
      fate,
      ms: pick([null, 0, 1, 3, 15]),
      approved: below(4) > 0,
      askMs: pick([0, 2, 15]),
    }
    plan.push(call)
    return `external_${call.tool}({ n: ${fate === 'invalid' ? '"one"' : call.n} })`
  }
  const waves = some(1, 3, () => pick(WAVES)(some(1, 6, planCall)))
  const last =
    { return: 'return 1', timeout: 'await new Promise(() => {})' }[ending] ?? 'throw new Error("end")'
  const fatalEntry = 1 + below(Math.ceil(plan.length / 2))
  const fatalDelay = pick([null, 0, 2])

  const controller = new AbortController()
  const end = { abort: () => controller.abort(), kill }[ending]
  /** `isSure` is set once the run has had a turn of the event loop in which to hear that the tool has finished. */
  const entries = []
  const waits = []
  let isOver = false

  function finish(entry, { abortSignal }) {
    const { n, fate } = entry
    entry.isFinished = true
    setImmediate(() => (entry.isSure = !isOver && !abortSignal.aborted))
    if (fate === 'throws' || fate === 'unsure')
      throw Object.assign(new Error(`no ${n}`), { unknownOutcome: fate === 'unsure' })
    const reply = { n: fate === 'mismatch' ? 'text' : n }
    return fate === 'cycle' ? Object.assign(reply, { reply }) : reply
  }

  function execute({ n }, context) {
    const running = entries.filter((other) => !other.isFinished)
    const entry = { ...plan[n - 1], ...context.codeMode, isLate: isOver, running }
    if (entries.push(entry) === fatalEntry && end)
      waits.push(fatalDelay === null ? end() : sleep(fatalDelay).then(end))
    if (entry.fate !== 'hangs' && entry.ms === null) return finish(entry, context)
    const wait =
      entry.fate === 'hangs' ? once(context.abortSignal, 'abort').then(() => sleep(5)) : sleep(entry.ms)
    waits.push(wait)
    return wait.then(() => finish(entry, context))
  }

  const group = (serial) => serial && `${serial} ${seed}`
  const tools = Object.fromEntries(
    Object.entries(TOOLS).map(([id, fields]) => [
      id,
      { ...fields, serial: group(fields.serial), inputSchema: NUMBERED, outputSchema: NUMBERED, execute },
    ]),
  )
  function onApproval({ args }) {
    const { askMs, approved } = plan[args.n - 1]
    waits.push(sleep(askMs, approved))
    return waits.at(-1)
  }
  const limits = {
    maxConcurrentCalls: pick([1, 3, 32]),
    maxCalls: ending === 'limit' ? fatalEntry : undefined,
  }
  return {
    code: [...waves, last].join('\n'),
    config: { tools, onApproval, limits, timeout: ending === 'timeout' ? 400 : 60_000 },
    context: { abortSignal: controller.signal },
    plan,
    entries,
    /** Call it as the outcome arrives. It waits for all that could still start a tool. */
    async settle() {
      isOver = true
      await Promise.all(waits)
      await sleep(1)
    },
  }
}

export const isWrite = (call) => !TOOLS[call.tool].readOnly
export const isSerial = (call) => 'serial' in TOOLS[call.tool]
export const isDenied = (call) => 'requireApproval' in TOOLS[call.tool] && !call.approved

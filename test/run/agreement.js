// `writes`, `calls`, the events and the trace agree with each other, and with what the tools really did.
import assert from 'node:assert/strict'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { isDenied, isSerial, isWrite, scenarioFrom } from './scenario.js'

const STATES = {
  ok: 'done',
  hangs: 'done',
  mismatch: 'done',
  cycle: 'done',
  throws: 'failed',
  unsure: 'unknown',
}

/** A tool that finished as the run ended may have been heard or not. */
function allowed(entry, heard, unheard) {
  return entry.isSure ? heard : entry.hadFinished ? [...heard, unheard] : [unheard]
}

function statusesOf(call, entry, outcome) {
  if (!entry)
    return [call.fate === 'invalid' ? 'invalid' : isDenied(call) && 'denied', !outcome.success && 'skipped']
  // The run may end before a reply is checked.
  if (call.fate === 'mismatch')
    return allowed(entry, outcome.success ? ['error'] : ['error', 'ok'], 'aborted')
  return allowed(entry, [['ok', 'hangs'].includes(call.fate) ? 'ok' : 'error'], 'aborted')
}

function checkTools({ entries, config }, trace) {
  for (const key of ['n', 'callId'])
    assert.equal(new Set(entries.map((entry) => entry[key])).size, entries.length, `a ${key} came twice`)
  for (const entry of entries) {
    assert.equal(entry.runId, trace.runId)
    assert.ok(!entry.isLate, `${entry.n} started after the outcome`)
    assert.ok(!isDenied(entry), `${entry.n} ran though it was denied`)
    assert.ok(entry.running.length < config.limits.maxConcurrentCalls, `${entry.n} was one too many`)
    assert.ok(!(isSerial(entry) && entry.running.some(isSerial)), `${entry.n} did not wait for its turn`)
    assert.ok(
      trace.calls.some(({ id }) => id === entry.n),
      `${entry.n} is not in the trace`,
    )
  }
}

function checkCalls({ plan, entries }, outcome, trace, events) {
  const counts = {}
  for (const { id, tool, status } of trace.calls) {
    assert.equal(tool, plan[id - 1].tool)
    const entry = entries.find(({ n }) => n === id)
    assert.ok(statusesOf(plan[id - 1], entry, outcome).includes(status), `${id} is ${status}`)
    const own = events.filter((event) => event.id === id)
    assert.match(own.map(({ type }) => type).join(), /^call,result(,result)?$/, `the events of ${id}`)
    assert.equal(own.at(-1).status, status, `the last event of ${id}`)
    counts[`${tool} ${status}`] = (counts[`${tool} ${status}`] ?? 0) + 1
  }
  assert.equal(new Set(events.map(({ id }) => id)).size, trace.calls.length)
  if (outcome.success) return assert.deepEqual([trace.calls.length, outcome.calls], [plan.length, undefined])
  assert.deepEqual(
    Object.fromEntries(outcome.calls.map(({ tool, status, count }) => [`${tool} ${status}`, count])),
    counts,
  )
}

function checkWrites({ entries }, outcome, trace) {
  const areAllDone = entries.filter(isWrite).every(({ fate }) => STATES[fate] === 'done')
  const started = outcome.success && areAllDone ? [] : entries.filter(isWrite)
  assert.equal(outcome.writesOmitted, undefined)
  assert.deepEqual(
    outcome.writes?.map(({ tool, args }) => [tool, args]),
    started.length > 0 ? started.map(({ tool, n }) => [tool, { n }]) : undefined,
  )
  started.forEach((entry, index) => {
    const { state, result, error } = outcome.writes[index]
    const { status } = trace.calls.find(({ id }) => id === entry.n)
    assert.ok(allowed(entry, [STATES[entry.fate]], 'unknown').includes(state), `write ${entry.n} is ${state}`)
    // A tool may have returned just before the run ended, with its reply still on the way.
    if (status !== 'aborted' || state !== 'done')
      assert.equal(
        state,
        status === 'aborted' ? 'unknown' : STATES[entry.fate],
        `write ${entry.n} is ${state} and ${status}`,
      )
    if (status === 'ok' && entry.fate === 'ok') assert.deepEqual(result, { n: entry.n })
    if (state === 'failed') assert.deepEqual(error, { name: 'Error', message: `no ${entry.n}` })
  })
}

/** By now every tool has finished, and late replies have been stored too. */
async function checkStored({ entries }, store, { runId }) {
  const { calls = [] } = (await createCodeMode({ tools: {}, store }).runs.get(runId)) ?? {}
  const started = entries.filter(isWrite)
  assert.deepEqual(
    calls
      .filter(({ write, state }) => write && state !== 'skipped')
      .map(({ callId, state }) => [callId, state]),
    started.toSorted((a, b) => a.n - b.n).map(({ callId, fate }) => [callId, STATES[fate]]),
  )
}

/** Gives the statuses, states and error that came up. */
export async function checkAgreement(run, seed, kill) {
  const scenario = scenarioFrom(seed, kill)
  const store = seed % 3 === 0 ? new MemoryStore() : undefined
  const [events, traces] = [[], []]
  const hooks = { onEvent: (event) => events.push(event), onTrace: (trace) => traces.push(trace) }
  const outcome = await run(scenario.code, { ...scenario.config, ...hooks, store }, scenario.context)
  for (const entry of scenario.entries) entry.hadFinished = entry.isFinished
  await scenario.settle()
  try {
    assert.equal(traces.length, 1)
    checkTools(scenario, traces[0])
    checkCalls(scenario, outcome, traces[0], events)
    checkWrites(scenario, outcome, traces[0])
    if (store) await checkStored(scenario, store, traces[0])
  } catch (error) {
    const plan = scenario.plan.map(
      ({ n, fate, ms, approved }) => `${n}:${fate}/${ms}${approved ? '' : '/no'}`,
    )
    error.message += `\n${scenario.code}\n${plan}\nentered ${scenario.entries.map(({ n }) => n)}\n${JSON.stringify(outcome)}`
    throw error
  }
  return [
    outcome.error?.name,
    ...traces[0].calls.map(({ status }) => status),
    ...(outcome.writes ?? []).map(({ state }) => state),
  ]
}

// One seed: a program meets faults, and a stand-in for a model mends it and does what the outcomes say.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { chanceFrom } from '../../support/seeded.js'
import { draftFrom, MENDS, sourceOf } from './programs.js'
import { worldFrom } from './world.js'

/** A crash can leave each order's write unknown, and this model checks only those that `writes` lists. */
const MAX_TURNS = 16
const MAX_RELAPSES = 2
const LEASE_MS = 300
const TIMEOUT_MS = 600
const FAULTS = [
  'bug',
  'bug',
  'last line',
  'declined',
  'refused',
  'error string',
  'not ok',
  'lost reply',
  'lost reply',
  'abort',
]

/** The store as a host sees it that can die: from then on, nothing that it does arrives. */
function mortal(store) {
  const host = { isDead: false }
  host.store = new Proxy(store, {
    get(target, key) {
      const member = target[key]
      if (typeof member !== 'function') return member
      return (...args) => (host.isDead ? Promise.reject(new Error('gone')) : member.apply(target, args))
    },
  })
  return host
}

async function runIntoFault(kind, { below, pick }, { world, draft, config, mode }) {
  const { id } = pick(world.orders)
  const bugAt = { bug: id, 'last line': 'end' }[kind]
  const input = { code: sourceOf({ ...draft, bugAt }, world) }
  const controller = new AbortController()
  const host = kind === 'crash' && mortal(config.store)
  const interrupt = () => (host ? (host.isDead = true) : kind === 'abort' && controller.abort())
  const hitsMail = draft.mails && kind !== 'not ok' && below(3) === 0
  if (!bugAt)
    world.fault = { kind, at: `${hitsMail ? 'mail' : 'pay'} ${id}`, takesEffect: below(2) === 0, interrupt }
  if (!host) return mode.tool.execute(input, { abortSignal: controller.signal })
  await createCodeMode({ ...config, store: host.store, timeout: 2 * TIMEOUT_MS }).tool.execute(input)
  await sleep(LEASE_MS + 50)
  const [{ runId }] = await mode.runs.list()
  return below(2) === 0 ? mode.resume(runId, {}) : { success: false, runId }
}

/** A mended program meets a fault too, mostly at the write that went wrong before. */
function relapseOf({ below, pick }, { orders, isPaid }, { payment }) {
  const unpaid = orders.find((order) => !isPaid(order))
  const kind = pick(['lost reply', 'declined', payment === 'impatient' ? 'slow' : 'lost reply'])
  return unpaid && { kind, at: `pay ${unpaid.id}`, takesEffect: below(2) === 0 }
}

/** Looks up whether the write in question is done, as a model would with a read, and takes that way on. */
function inputAfterStop({ message }, world) {
  const [, tool, args] = /^This write: (\w+)\((.*)\)/m.exec(message)
  const offer = (when) => JSON.parse(new RegExp(`^- (?:${when}).*?: (\\{.*\\})$`, 'm').exec(message)[1])
  const [, earlierTool, earlierArgs] = /^Earlier: (\w+)\((.*)\), /m.exec(message)
  const isEarlierDone = () => world.hasDone(earlierTool, JSON.parse(earlierArgs))
  const isCovered = message.includes('whether that one did')
    ? isEarlierDone()
    : message.includes('has the same write') || world.hasDone(tool, JSON.parse(args))
  const wantsBoth = message.includes('wanted too') && isEarlierDone()
  const input = offer(
    isCovered
      ? 'To finish|If the earlier|If that other|If it did \\(|If once'
      : wantsBoth
        ? '.*wanted too'
        : 'Only if|If it did not|If it has to',
  )
  for (const [, other, itsArgs, callId] of message.matchAll(/^Also: (\w+)\((.*)\), .*callId (.*)/gm))
    (input[world.hasDone(other, JSON.parse(itsArgs)) ? 'skip' : 'repeat'] ??= []).push(callId)
  return input
}

/** A later decision on a call replaces an earlier one. */
function inputAfterFailure({ runId, writes = [] }, { retryOf, skip = [], repeat = [] }, world) {
  const unknown = writes.filter(({ state }) => state === 'unknown')
  const undecided = (name) => !unknown.some(({ callId }) => callId === name)
  const input = { retryOf: runId ?? retryOf, skip: skip.filter(undecided), repeat: repeat.filter(undecided) }
  for (const { tool, args, callId } of unknown)
    input[world.hasDone(tool, args) ? 'skip' : 'repeat'].push(callId)
  return input
}

const isFinished = ({ success, result, writes = [] }, { skip = [] }) =>
  success &&
  result.length === 0 &&
  writes.every(({ state, callId }) => state !== 'unknown' || skip.includes(callId))

const stoppedAt = ({ error }) => error?.name === 'RepeatError' && /^This write: (.*)/m.exec(error.message)[1]

/** Throws if something was done twice or left undone. Otherwise it tells whether the mend was stopped. */
export async function runTrial(seed, { hasStore }) {
  const chance = chanceFrom(seed)
  const { below, pick } = chance
  const world = worldFrom(chance)
  // Such a program trips over the `undefined` of a skipped write, and may try again.
  const draft = { ...draftFrom(chance), needsReply: seed % 5 === 1 }
  const slowFaults = ['timeout', hasStore ? 'crash' : 'timeout']
  const kind =
    draft.payment === 'impatient' && below(2) === 0 ? 'slow' : pick(below(12) === 0 ? slowFaults : FAULTS)
  const mend = pick(Object.keys(MENDS))
  const forgets = below(4) === 0
  const relapses = seed % 3 === 0
  const config = {
    tools: world.tools,
    ...(hasStore && { store: new MemoryStore(kind === 'crash' ? { leaseMs: LEASE_MS } : {}) }),
    ...(kind === 'timeout' && { timeout: TIMEOUT_MS }),
  }
  const mode = createCodeMode(config)

  let outcome = await runIntoFault(kind, chance, { world, draft, config, mode })
  await world.quiet()
  world.fault = undefined
  const story = [`${kind}, then ${mend}${forgets ? ' without retryOf' : ''}`, JSON.stringify(outcome)]
  const mended = { ...draft, ...MENDS[mend].change(draft, world) }
  let code = sourceOf(mended, world)
  const tell = (problem) => `${problem}\n${code}\n${story.join('\n')}`
  const report = { kind, mend, isSoundRetry: false, draft }

  let input = {}
  for (let turn = 1; !isFinished(outcome, input); turn++) {
    assert.ok(turn <= MAX_TURNS, tell('It does not get done'))
    const before = outcome
    if (JSON.stringify([before.error, before.result]).includes('of undefined'))
      code = sourceOf({ ...mended, needsReply: false }, world)
    input = stoppedAt(before) ? inputAfterStop(before.error, world) : inputAfterFailure(before, input, world)
    if (turn === 1 && forgets) input = {}
    world.fault = relapses && turn <= MAX_RELAPSES ? relapseOf(chance, world, draft) : undefined
    outcome = await mode.tool.execute({ code, ...input })
    await world.quiet()
    story.push(JSON.stringify(input), JSON.stringify(outcome))
    // After a further fault, or a trip, a stop may be rightful.
    const mayTrip = draft.needsReply && input.skip?.length > 0
    if (turn === 1) report.isSoundRetry = !forgets && !relapses && !mayTrip && MENDS[mend].isSound
    if (turn === 1 && stoppedAt(outcome)) {
      // The mend would have left payments unsubmitted, so it was not sound after all.
      const isUnclosed = stoppedAt(outcome).startsWith('submit') && world.unsubmitted.size > 0
      report[isUnclosed ? 'wasUnclosed' : 'wasStopped'] = outcome.error.message
    }
    const isStuck = turn > 1 && stoppedAt(before) && outcome.error?.message === before.error.message
    assert.ok(!isStuck, tell('Doing what a stop said led to the same stop'))
  }

  const wanted = world.orders.flatMap(({ id }) => (draft.mails ? [`pay ${id}`, `mail ${id}`] : [`pay ${id}`]))
  for (const business of draft.opensBatch ? ['batch', ...wanted] : wanted)
    assert.equal(
      world.done.get(business),
      1,
      tell(`${business} was done ${world.done.get(business) ?? 0} times`),
    )
  assert.deepEqual(world.strays, [], tell('Writes named a batch that does not exist'))
  if (draft.submits) assert.equal(world.unsubmitted.size, 0, tell('Payments were not submitted'))
  return report
}

// One call's attempts: which failures are tried again, and when.
import { type Fields, isObject, messageOf } from '../../base/objects.js'
import { errorFields } from '../../values/error-fields.js'
import { CallRefusal, RunEnding } from '../endings.js'
import { writeFailureOf } from '../write-state.js'
import type { Limiter, Pass } from './limiter.js'
import { sleep } from './timers.js'
import type { Turn } from './turns.js'
import { type Attempt, NoMoreAttempts, type PacedCall, THROTTLED, TRANSIENT } from './types.js'

const FIRST_BACKOFF_MS = 100
const MAX_BACKOFF_MS = 5000
/** A refusal for too many requests did nothing, so it is not one of the tool's `attempts`. */
const MAX_REFUSALS = 6

interface PacedTool {
  id: string
  limiter: Limiter
  sharedName: string | undefined
  write: boolean
  attempts: number
}

/** Between half and all of the doubled time, so that calls which failed together do not return together. */
function backoffMs(failures: number): number {
  return Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), MAX_BACKOFF_MS) * (0.5 + Math.random() / 2)
}

function askedWaitMs({ retryAfterMs }: Fields): number | undefined {
  return typeof retryAfterMs === 'number' && retryAfterMs >= 0 ? retryAfterMs : undefined
}

/** A copy, as the tool may throw one object for many calls. */
function withUnknownOutcome(thrown: unknown): unknown {
  if (thrown instanceof RunEnding || writeFailureOf(thrown) === 'unknown') return thrown
  const message = `${messageOf(thrown)} (an earlier attempt may have taken effect)`
  return Object.assign(new Error(), isObject(thrown) && errorFields(thrown), {
    message,
    unknownOutcome: true,
    retryable: false,
  })
}

function heldTooLong(id: string, ms: number): Error {
  const message = `${id} was not called: its API's rate limit allows no request for another ${Math.ceil(ms / 1000)} s`
  return Object.assign(new Error(message), { status: 429, retryAfterMs: Math.ceil(ms) })
}

export function runWithRetries(tool: PacedTool, attempt: Attempt, call: PacedCall): Promise<unknown> {
  const turn = tool.limiter.turns.take(call.party)
  return runAttempts(tool, attempt, call, turn).finally(turn.ended)
}

async function runAttempts(
  { id, limiter, sharedName, write, attempts }: PacedTool,
  attempt: Attempt,
  runCall: PacedCall,
  turn: Turn,
): Promise<unknown> {
  const { signal, timeoutMs, party, sharedLimits } = runCall
  const giveUpAt = performance.now() + timeoutMs
  let failures = 0
  let refusals = 0
  let mayHaveHappened = false
  let last: unknown
  const call: PacedCall = {
    signal,
    timeoutMs,
    party,
    sharedLimits,
    waitsFor: (what) => runCall.waitsFor(what && mayHaveHappened ? 'retry' : what),
  }

  /** Undefined if the failure is final. After a refusal it is the group that waits. */
  function waitAfter(thrown: unknown): number | undefined {
    const error = isObject(thrown) ? thrown : {}
    const askedMs = askedWaitMs(error)
    const fits = (ms: number): boolean => performance.now() + ms < giveUpAt
    if (error[THROTTLED]) {
      limiter.brake.hold(askedMs, timeoutMs)
      return ++refusals < MAX_REFUSALS && fits(limiter.brake.holdLeftMs) ? 0 : undefined
    }
    mayHaveHappened ||= write && writeFailureOf(thrown) === 'unknown'
    const isFinal =
      thrown instanceof CallRefusal ||
      thrown instanceof RunEnding ||
      (error.retryable === false && !error[TRANSIENT])
    if (++failures >= attempts || isFinal || runCall.hasReturned) return undefined
    const ms = Math.max(askedMs ?? 0, backoffMs(failures))
    return fits(ms) ? ms : undefined
  }

  if (limiter.brake.holdLeftMs >= timeoutMs) throw heldTooLong(id, limiter.brake.holdLeftMs)
  for (;;) {
    let pass: Pass
    try {
      pass = await limiter.admit(call, turn, sharedName)
    } catch (reason) {
      if (failures + refusals === 0) throw reason
      break
    }
    let waitMs: number | undefined
    try {
      return await attempt(pass.starting)
    } catch (thrown) {
      if (thrown instanceof NoMoreAttempts) break
      last = thrown
      waitMs = waitAfter(thrown)
    } finally {
      pass.end()
    }
    if (waitMs === undefined || signal.aborted) break
    if (waitMs === 0) continue
    call.waitsFor('retry')
    await sleep(waitMs, signal)
    call.waitsFor(undefined)
  }
  throw mayHaveHappened ? withUnknownOutcome(last) : last
}

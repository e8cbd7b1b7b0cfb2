// What the frameworks' pauses have in common: the question, the answer, and finding the run again.
import { type Fields, isObject } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import type { CodeModeOutcome, PendingCall } from '../../base/outcome.js'
import type { Caller } from '../../run/caller.js'
import { readDecision } from '../../run/decision.js'
import type { ApprovalDecision } from '../../run/types.js'
import { hasEnded } from '../../stores/options.js'
import type { StoredEntry } from './entry.js'
import { isOutOfReach, untilItRests } from './waiting.js'

export type Decisions = Record<string, ApprovalDecision>

/** What the application gets through its framework's pause. */
export interface PauseRequest {
  runId: string
  pending: PendingCall[]
  plan?: CodeModeOutcome['plan']
  /** Why the last answer could not be used. */
  problem?: string
  /**
   * A yes must name its calls. The framework does not say which pause an answer is for, so a yes to all could be
   * an earlier one that was sent twice.
   */
  needsCallIds?: boolean
}

/** Either the run has ended, or there is something to ask. */
export type Step =
  { outcome: CodeModeOutcome; request?: undefined } | { outcome?: CodeModeOutcome; request: PauseRequest }

export function stepOf(outcome: CodeModeOutcome): Step {
  const { runId, pending, plan } = outcome
  return runId !== undefined && pending
    ? { outcome, request: { runId, pending, ...(plan && { plan }) } }
    : { outcome }
}

function isOneDecision(answer: unknown): boolean {
  return !isObject(answer) || 'approved' in answer
}

export function approvesAll(answer: unknown): boolean {
  return answer === true || (isObject(answer) && answer.approved === true)
}

/** An answer is one decision for all the calls that were shown, or one for each by `callId`. A string is a complaint. */
export function decisionsOf(
  answer: unknown,
  { pending: shown, needsCallIds }: PauseRequest,
): Decisions | string {
  if (needsCallIds && approvesAll(answer))
    return 'This approval must name its calls, as { [callId]: true }, since a yes to all may be meant for an earlier pause'
  if (isOneDecision(answer)) {
    const decision = readDecision(answer)
    if (typeof decision === 'string')
      return `The answer, unless it has a decision for each callId, ${decision}`
    return Object.fromEntries(shown.map(({ callId }) => [callId, decision]))
  }
  const known = new Set(shown.map(({ callId }) => callId))
  const decisions: Decisions = {}
  for (const [callId, given] of Object.entries(answer as Fields)) {
    const decision = readDecision(given)
    if (typeof decision === 'string') return `The decision for ${describeValue(callId)} ${decision}`
    if (known.has(callId)) decisions[callId] = decision
  }
  const [first] = Object.keys(answer as Fields)
  if (first === undefined || Object.keys(decisions).length > 0) return decisions
  return `${describeValue(first)} is not the callId of a pending call`
}

/** Why a run cannot go on just now. Undefined if `outcome` is really the run's own. */
export async function obstacleIn(
  stored: StoredEntry,
  outcome: CodeModeOutcome,
  runId: string | undefined,
  caller: Caller,
): Promise<string | undefined> {
  if (!isOutOfReach(outcome)) return undefined
  const isOver =
    runId !== undefined &&
    (await stored
      .runsOf(caller)
      .get(runId)
      .then(
        (run) => run === undefined || hasEnded(run),
        () => false,
      ))
  return isOver ? undefined : `${outcome.error!.name}: ${outcome.error!.message}`
}

/**
 * Goes on with a run. While that is not possible the question stands: an agent that went on would leave the run
 * behind, and its model might begin the same work again.
 */
export async function answered(
  stored: StoredEntry,
  { runId, pending, plan }: PauseRequest,
  decisions: Decisions | string,
  caller: Caller,
): Promise<Step> {
  const standing = { runId, pending, ...(plan && { plan }) }
  if (typeof decisions === 'string') return { request: { ...standing, problem: decisions } }
  let outcome = await stored.resume(runId, decisions, caller)
  if (outcome.error?.name === 'BusyError') {
    // The same answer may have been sent twice. It names its calls, so it can decide no later ones.
    await untilItRests(stored, runId, caller).catch(() => {})
    outcome = await stored.resume(runId, decisions, caller)
  }
  const problem = await obstacleIn(stored, outcome, runId, caller)
  return problem === undefined ? stepOf(outcome) : { outcome, request: { ...standing, problem } }
}

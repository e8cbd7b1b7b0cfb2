// Puts what a tool returned or threw into the core's terms. lib/tools/write-state.ts has the rule.
import { Effect } from '../core/constants.js'
import { dataOfText } from '../tools/reply-rule.js'
import {
  isErrorString,
  type WriteFailure,
  writeFailureInReply,
  writeFailureOf,
} from '../tools/write-state.js'
import { isInstance } from '../values/kinds.js'
import { serializeError } from '../values/serialize.js'
import type { Call } from './call.js'

export const EFFECTS: Record<WriteFailure, number> = {
  failed: Effect.FAILED,
  refused: Effect.REFUSED,
  unknown: Effect.UNKNOWN,
}

/** What a tool returned in place of throwing it. */
class ReturnedError extends Error {}

const errorOf = (text: string): Error => new ReturnedError(text.replace(/^Error:\s*/, ''))

/** A builtin gives back the program's own data, and the tools of someone else's code mode are theirs to judge. */
const isJudged = (call: Call): boolean => !call.member.readArguments && call.run.request.keeper !== undefined

/** What to throw in the program in place of the reply, if anything. */
export function errorInReply(call: Call, reply: unknown): Error | undefined {
  return isErrorString(reply) && !call.raw && isJudged(call) ? errorOf(reply) : undefined
}

export function effectOfReply(call: Call, reply: unknown): number {
  if (!call.isWrite || !isJudged(call)) return Effect.DONE
  if (isErrorString(reply)) return EFFECTS[writeFailureOf(errorOf(reply))]
  const failure = writeFailureInReply(call.raw && typeof reply === 'string' ? dataOfText(reply) : reply)
  return failure ? EFFECTS[failure] : Effect.DONE
}

/** The error of a write that may have happened says so, and never invites the program to try again. */
export function failureOf(call: Call, thrown: unknown): { effect: number; json: string } {
  const json = serializeError(thrown)
  // Its work stands, whatever has become of its reply.
  if (call.hasReturned && !isInstance(thrown, ReturnedError)) return { effect: Effect.DONE, json }
  const failure = call.isWrite && call.hasStarted ? writeFailureOf(thrown) : 'failed'
  if (failure !== 'unknown') return { effect: EFFECTS[failure], json }
  const error = JSON.parse(json) as object
  const told = { ...error, unknownOutcome: true, ...('retryable' in error && { retryable: false }) }
  return { effect: Effect.UNKNOWN, json: JSON.stringify(told) }
}

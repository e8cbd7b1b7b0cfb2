// Runs a program for an MCP client, whose user decides the calls that need approval.
import { messageOf } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import { type ApprovalAnswer, type Approver, CALLER_APPROVAL } from '../../run/types.js'
import type { Caller } from '../../sources/mcp/caller.js'
import { answerOf, approvalForm, type Call, countThatFits, gatheringApprover } from './approval.js'
import type { Offer } from './offer.js'

export async function executeAsking(
  { mode, pausing, resumeAfterAsking, cannotAskAdvice = '' }: Offer,
  caller: Caller,
  input: { code: string },
  given: { abortSignal: AbortSignal; [key: PropertyKey]: unknown },
): Promise<CodeModeOutcome> {
  async function ask(calls: readonly Call[], signal: AbortSignal): Promise<ApprovalAnswer> {
    try {
      if (caller.canAnswer('elicitation/create'))
        return answerOf(await caller.ask(approvalForm(calls), signal))
      throw new Error(
        `this MCP client does not support elicitation, or takes no more questions${cannotAskAdvice}`,
      )
    } catch (error) {
      if (pausing && !signal.aborted) return 'pause'
      throw error
    }
  }

  const live = gatheringApprover(ask)
  const approver: Approver = (request) =>
    resumeAfterAsking && caller.canAnswer('elicitation/create') ? 'pause' : live(request)
  const context = { ...given, [CALLER_APPROVAL]: approver }
  let outcome = await mode.tool.execute(input, context)
  while (resumeAfterAsking && outcome.pending?.length && !given.abortSignal.aborted) {
    const calls = outcome.pending.slice(0, countThatFits(outcome.pending))
    const answer = await ask(calls, given.abortSignal).catch((error: unknown) => ({
      approved: false,
      reason: `asking failed: ${messageOf(error)}`,
    }))
    if (answer === 'pause' || given.abortSignal.aborted) break
    const decisions = Object.fromEntries(calls.map(({ callId }) => [callId, answer]))
    outcome = await resumeAfterAsking(outcome.runId!, decisions, context)
  }
  return outcome
}

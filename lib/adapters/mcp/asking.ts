// Runs a program for an MCP client, whose user decides the calls that need approval.
import { messageOf } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { CodeInput } from '../../run/caller.js'
import type { ApprovalAnswer, Approver } from '../../run/types.js'
import type { McpCaller, McpQuestion } from '../../sources/mcp/caller.js'
import { deliver, type Delivery } from '../shared/entry.js'
import { answerOf, approvalForm, countThatFits, gatheringApprover, planForm } from './approval.js'
import type { Offer } from './offer.js'

interface Steps {
  start: (input: CodeInput) => Promise<CodeModeOutcome>
  /** Asks about each plan, and about every pause where the offer `pausesToAsk`. */
  finish: (first: CodeModeOutcome) => Promise<CodeModeOutcome>
}

export function asking(
  { mode, entry, pausing, pausesToAsk, cannotAskAdvice = '' }: Offer,
  caller: McpCaller,
  context: { abortSignal: AbortSignal },
  given: Delivery,
): Steps {
  async function ask(form: McpQuestion, signal: AbortSignal): Promise<ApprovalAnswer> {
    try {
      if (caller.canAnswer('elicitation/create')) return answerOf(await caller.ask(form, signal))
      throw new Error(
        `this MCP client does not support elicitation, or takes no more questions${cannotAskAdvice}`,
      )
    } catch (error) {
      if (pausing && !signal.aborted) return 'pause'
      throw error
    }
  }

  const live = gatheringApprover((calls, signal) => ask(approvalForm(calls), signal))
  const approver: Approver = (request) =>
    pausesToAsk && caller.canAnswer('elicitation/create') ? 'pause' : live(request)
  const delivery = { ...given, approver }

  async function finish(first: CodeModeOutcome): Promise<CodeModeOutcome> {
    let outcome = first
    while ((pausesToAsk || outcome.plan) && outcome.pending?.length && !context.abortSignal.aborted) {
      const { pending, plan } = outcome
      const calls = plan ? pending : pending.slice(0, countThatFits(pending))
      const form = plan ? planForm(calls, plan.caveats) : approvalForm(calls)
      const answer = await ask(form, context.abortSignal).catch((error: unknown) => ({
        approved: false,
        reason: `asking failed: ${messageOf(error)}`,
      }))
      if (answer === 'pause' || context.abortSignal.aborted) break
      const decisions = Object.fromEntries(calls.map(({ callId }) => [callId, answer]))
      outcome = await entry.stored!.resume(outcome.runId!, decisions, entry.callerOf(context, delivery))
    }
    return outcome
  }

  return { start: (input) => deliver(mode.tool, input, context, delivery), finish }
}

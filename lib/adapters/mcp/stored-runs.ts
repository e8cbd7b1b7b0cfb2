// How an MCP client gets back to a run that has paused, or goes on as a job.
import { describeValue } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { Caller } from '../../run/caller.js'
import { inConversation } from './conversation.js'
import { outcomeToolName } from './descriptors.js'
import type { Offer } from './offer.js'

/** The outcome tool waits this long for a job, which is within every client's timeout. */
const PATIENCE_MS = 20_000

/** A client may have a new session by now, so a run's id also reaches into its holder's other chats. */
export async function conversationOfRun(
  { entry }: Offer,
  conversation: string,
  runId: unknown,
): Promise<string> {
  if (!entry.stored || typeof runId !== 'string' || runId === '') return conversation
  // A store that is down is reported by the call itself.
  const found = await entry.stored.conversationOf(runId).catch(() => undefined)
  const isOwn =
    found !== undefined && inConversation(found).ledgerKey === inConversation(conversation).ledgerKey
  return isOwn ? found : conversation
}

export async function callerOfRun(
  offer: Offer,
  conversation: string,
  context: object,
  runId: string,
): Promise<Caller> {
  return offer.entry.callerOf(context, { conversation: await conversationOfRun(offer, conversation, runId) })
}

export function withAdvice(outcome: CodeModeOutcome, offer: Offer): CodeModeOutcome {
  const { error, runId } = outcome
  if (!runId || !offer.pausing) return outcome
  const tool = outcomeToolName(offer)
  const advice =
    error?.name === 'Paused'
      ? `${offer.pausing.howToDecide(runId)} Then call ${tool} with this runId.`
      : error?.name === 'Running' && `When the user asks for its outcome, call ${tool} with this runId.`
  return advice ? { ...outcome, error: { ...error!, message: `${error!.message} ${advice}` } } : outcome
}

export async function storedOutcome(offer: Offer, caller: Caller, runId: string): Promise<CodeModeOutcome> {
  const { jobs, runsOf } = offer.entry.stored!
  const run = await runsOf(caller).get(runId)
  if (!run) throw new Error(`There is no run ${describeValue(runId)}.`)
  if (run.outcome) return withAdvice(run.outcome, offer)
  if (jobs && (await jobs.willGoOn(runId, caller)))
    return withAdvice(await jobs.outcomeWithin(PATIENCE_MS, runId, caller), offer)
  if (run.status !== 'interrupted') throw new Error('The run is under way. Ask again shortly.')
  throw new Error(
    `The run was interrupted. Send its program to ${offer.mode.tool.id} with this runId as retryOf.`,
  )
}

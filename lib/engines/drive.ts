// Takes a run to a transport, ours or someone else's, and gives the outcome.
import { messageOf } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { Stop } from '../core/frames.js'
import type { Run } from '../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from './contract.js'
import { ForeignGuest } from './foreign.js'
import { HANDOVER, type Handover } from './handover.js'

export interface Passage {
  toolIds: readonly string[]
  sandbox: unknown
  /** The preparer's, for a transport that does not use it. */
  facts?: string
}

function onForeignTransport(
  transport: CodeModeTransport,
  run: Run,
  { toolIds, sandbox, facts }: Passage,
): Promise<CodeModeOutcome> {
  const guest = new ForeignGuest(run, facts)
  const { program, timeout, limits } = run.request
  const { maxLogLines, maxLogBytes } = limits
  const options: TransportRunOptions = {
    program,
    timeout,
    sandbox,
    limits,
    maxLogLines,
    maxLogBytes,
    toolIds: [...toolIds],
    dispatch: (toolId, args) => guest.dispatch(toolId, args),
    abortSignal: run.signal.signal,
  }
  ;(async () => transport.run(options))().then(
    (answer) => guest.finish(answer),
    (thrown) => guest.fail(thrown),
  )
  return run.outcome
}

/** Rejects for a fault of the host, such as a missing sandbox. A subclass has its say on the way in and out. */
async function onOwnTransport(
  transport: CodeModeTransport,
  run: Run,
  { toolIds, sandbox }: Passage,
): Promise<CodeModeOutcome> {
  let guest: ForeignGuest | undefined
  const guestOnDemand = (): ForeignGuest => (guest ??= new ForeignGuest(run))
  const dispatch: TransportRunOptions['dispatch'] = (toolId, args) =>
    handover.claimed
      ? Promise.reject(new Error('Only the program can call tools in this run'))
      : guestOnDemand().dispatch(toolId, args)
  const { program, timeout, limits, abortSignal } = run.request
  const offered = { program, toolIds, dispatch, timeout, sandbox, abortSignal, limits }
  const handover: Handover = { run, offered, claimed: false, onDecline: guestOnDemand }
  try {
    const answering = Promise.resolve(transport.run({ ...offered, ...{ [HANDOVER]: handover } })).then(
      (answer) => {
        if (!handover.claimed) guestOnDemand().finish(answer)
        return answer as CodeModeOutcome
      },
    )
    await Promise.race([answering, run.outcome])
    return await (handover.claimed ? answering : run.outcome)
  } catch (thrown) {
    run.stop(Stop.ENGINE, `the transport failed: ${messageOf(thrown)}`)
    throw thrown
  }
}

export function drive(transport: CodeModeTransport, run: Run, passage: Passage): Promise<CodeModeOutcome> {
  if (run.ended) return run.outcome
  return (transport.traits ? onOwnTransport : onForeignTransport)(transport, run, passage)
}

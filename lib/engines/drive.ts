// Takes a run to a transport, ours or someone else's, and gives the outcome.
import { messageOf } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { READ_INPUT } from '../base/programs.js'
import { Stop } from '../core/frames.js'
import type { Run } from '../run/run.js'
import type { Carrier, CodeModeTransport, TransportRunOptions } from './contract.js'
import { ForeignGuest } from './foreign.js'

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
  const { timeout, limits, caller } = run.request
  // Our own guest asks for the input by itself.
  const prelude = caller.program ? `globalThis.input = (await external_${READ_INPUT}({})).input; ` : ''
  const program = prelude + run.request.program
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

/** Rejects for a fault of the host, such as a missing sandbox. */
export async function carryRun(carrier: Carrier, run: Run, sandbox: unknown): Promise<CodeModeOutcome> {
  try {
    const carrying = carrier.carry(run, sandbox)
    if (carrying) await carrying
  } catch (thrown) {
    run.stop(Stop.ENGINE, `the transport failed: ${messageOf(thrown)}`)
    throw thrown
  }
  return run.outcome
}

/** One of our transports whose `run` someone has replaced must have it called, and so counts as someone else's. */
export function asGiven(transport: CodeModeTransport): CodeModeTransport {
  let owner = transport as object
  while (transport.traits && !Object.hasOwn(owner, 'run')) owner = Object.getPrototypeOf(owner) as object
  if (!transport.traits || Object.hasOwn(owner, 'carry')) return transport
  return { requiresSandbox: transport.requiresSandbox ?? false, run: (options) => transport.run(options) }
}

export function drive(transport: CodeModeTransport, run: Run, passage: Passage): Promise<CodeModeOutcome> {
  if (run.ended) return run.outcome
  if (transport.traits) return carryRun(transport as unknown as Carrier, run, passage.sandbox)
  return onForeignTransport(transport, run, passage)
}

// What the outcome of a stored run says of how to go on.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Chain } from './chain.js'
import { timeZone } from './notes.js'

export interface Situation {
  /** By which the store knows the run, or its chain. */
  runId: string | undefined
  /** For a resume or a retry. */
  chain: Chain | undefined
  isResume: boolean
}

function withWarning(outcome: CodeModeOutcome, warning: string): CodeModeOutcome {
  return { ...outcome, warnings: [...(outcome.warnings ?? []), warning] }
}

export function withAdvice(given: CodeModeOutcome, { runId, chain, isResume }: Situation): CodeModeOutcome {
  if (given.success || runId === undefined || !(given.pending || given.writes || chain)) return given
  let outcome: CodeModeOutcome = { ...given, runId }
  const zone = chain?.last.timeZone
  if (isResume && outcome.error?.name === 'ReplayError' && zone !== timeZone())
    outcome = withWarning(
      outcome,
      `The run began on a host in the time zone ${zone}, and this one is in ${timeZone()}.`,
    )
  if (outcome.pending || (isResume && !outcome.writes)) return outcome
  return withWarning(
    outcome,
    `To go on, send the whole mended program with retryOf: "${runId}". Writes that are done will not be made again.`,
  )
}

/** For an outcome that the store did not take. */
export function unsaved({ pending, ...outcome }: CodeModeOutcome, { name, message }: Error): CodeModeOutcome {
  if (pending) return { ...outcome, error: { name, message: `The run could not pause. ${message}` } }
  return outcome.error?.name === name
    ? outcome
    : withWarning(outcome, `The end of this run was not stored. ${message}`)
}

// An outcome tells a model which input goes on. A person at a terminal needs that as options of `run`.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { CodeInput } from '../run/caller.js'

export type Permits = Omit<CodeInput, 'code'>

const ADVICE = /^Writes: \d+ done/
const WAY_ON = / (?:To go on|If what failed)[^]*$/
const OFFERED_INPUT = /^(- .*?: )(\{"(?:retryOf|skip|repeat)":.*\})$/gm
const OFFERS = /\nSend the same code again[^]*$/
const NO_RECORD =
  'Without codeMode.store in the config nothing is kept of this run, so running it again makes its writes again.'

function optionsOf({ retryOf, skip = [], repeat = [] }: Permits): string {
  const options = [...skip.map((name) => `--skip ${name}`), ...repeat.map((name) => `--repeat ${name}`)]
  return (retryOf === undefined ? options : [`--retry-of ${retryOf}`, ...options]).join(' ')
}

function reworded(
  outcome: CodeModeOutcome,
  advise: (advice: string) => string,
  stop: (message: string) => string,
): CodeModeOutcome {
  const { error, warnings } = outcome
  return {
    ...outcome,
    ...(error?.name === 'RepeatError' && { error: { ...error, message: stop(error.message) } }),
    ...(warnings && {
      warnings: warnings.map((warning) => (ADVICE.test(warning) ? advise(warning) : warning)),
    }),
  }
}

export function forTerminal(outcome: CodeModeOutcome): CodeModeOutcome {
  const advise = (advice: string): string =>
    advice
      .replace(/send the whole (?:mended )?program with retryOf: "(.*?)"/, 'run it again with --retry-of $1')
      .replace(/`(skip|repeat)`/g, '--$1')
  const stop = (message: string): string =>
    message
      .replace(
        'Send the same code again, with one of these added to the input',
        'Run it again with one of these',
      )
      .replace(
        OFFERED_INPUT,
        (_, when: string, input: string) => when + optionsOf(JSON.parse(input) as Permits),
      )
  return reworded(outcome, advise, stop)
}

/** The ledger of a run without a store ends with the command, so the outcome must offer no retry. */
export function withoutRetry({ runId: _, ...outcome }: CodeModeOutcome): CodeModeOutcome {
  return reworded(
    outcome,
    (advice) => advice.replace(WAY_ON, ` ${NO_RECORD}`),
    (message) => message.replace(OFFERS, `\n${NO_RECORD}`),
  )
}

// Inner calls as the AI SDK's preliminary results, each of which replaces the one before.
import type { CodeModeEvent } from '../../base/events.js'
import { type InnerCall, innerCallListener } from '../shared/inner-calls.js'

/** Each result repeats the list, so it must be short. */
const MAX_CALLS = 20
const MIN_INTERVAL_MS = 50

/** A chat that is cut off keeps its last preliminary result, and a model may then read it. */
const UNFINISHED = {
  name: 'Running',
  message: 'The program had not finished. Its calls may have taken effect',
}

/** Iterated, it gives the progress and then the output. Awaited, only the output. */
export function withProgress<Output>(
  run: (listener: (event: CodeModeEvent) => unknown) => Promise<Output>,
): Promise<Output> & AsyncIterable<unknown> {
  const calls = new Map<number, InnerCall>()
  let hasNews = false
  let hasEnded = false
  let wake = (): void => {}
  const output = run(
    innerCallListener((call) => {
      calls.set(call.id, call)
      if (calls.size > MAX_CALLS) calls.delete(Math.min(...calls.keys()))
      hasNews = true
      wake()
    }),
  )
  const end = (): void => ((hasEnded = true), wake())
  const ended = output.then(end, end)

  async function* results(): AsyncGenerator {
    while (hasNews || !hasEnded) {
      if (!hasNews) {
        await new Promise<void>((resolve) => (wake = resolve))
        continue
      }
      hasNews = false
      yield { success: false, logs: [], error: UNFINISHED, innerCalls: [...calls.values()] }
      await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, MIN_INTERVAL_MS))])
    }
    yield await output
  }
  return Object.assign(output, { [Symbol.asyncIterator]: results })
}

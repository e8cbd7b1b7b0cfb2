// A call whose stream breaks is cancelled, and its client sends it again under a new id. So a call is known by its
// conversation and its input, and one whose outcome never left goes on where it stopped.
import { LRUCache } from 'lru-cache'
import { type CodeModeOutcome, wroteNothing } from '../../base/outcome.js'
import type { CodeInput } from '../../run/caller.js'

/** Later than this, or on another host, the ledger stops the writes that would be repeated. */
export const REISSUED_WITHIN_MS = 10 * 60_000
const MAX_LOST = 256

type Start = (input: CodeInput) => Promise<CodeModeOutcome>

export class LostOutcomes {
  private readonly lost = new LRUCache<string, Promise<CodeModeOutcome>>({
    max: MAX_LOST,
    ttl: REISSUED_WITHIN_MS,
  })

  /** `finish` takes a run from its first outcome to the one that the client gets. */
  async run(
    fingerprint: string,
    input: CodeInput,
    signal: AbortSignal,
    start: Start,
    finish: (first: CodeModeOutcome) => Promise<CodeModeOutcome>,
  ): Promise<CodeModeOutcome> {
    const earlier = this.lost.get(fingerprint)
    this.lost.delete(fingerprint)
    const outcome = goOn(earlier, input, start).then(finish)
    const lose = (): void => void this.lost.set(fingerprint, outcome)
    if (signal.aborted) lose()
    signal.addEventListener('abort', lose)
    try {
      return await outcome
    } finally {
      signal.removeEventListener('abort', lose)
    }
  }
}

async function goOn(
  lost: Promise<CodeModeOutcome> | undefined,
  input: CodeInput,
  start: Start,
): Promise<CodeModeOutcome> {
  const earlier = await lost?.catch(() => undefined)
  if (!earlier) return start(input)
  if (earlier.error?.name !== 'AbortError') return earlier
  if (earlier.runId !== undefined) return start({ ...input, retryOf: earlier.runId })
  return wroteNothing(earlier) ? start(input) : earlier
}

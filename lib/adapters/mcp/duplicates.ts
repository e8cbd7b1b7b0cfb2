// Gives a request that arrives twice, as through a proxy that retries, the one reply.
import { LRUCache } from 'lru-cache'
import { REISSUED_WITHIN_MS } from './reissue.js'

const MAX_ANSWERED = 256

interface Served<Reply> {
  reply: Promise<Reply>
  /** Set if its request was cancelled first, which leaves the reply of no use to another. */
  wasCancelled?: true
}

export class Duplicates<Reply> {
  private readonly underWay = new Map<string, Served<Reply>>()
  private readonly answered = new LRUCache<string, Served<Reply>>({
    max: MAX_ANSWERED,
    ttl: REISSUED_WITHIN_MS,
  })

  /** Clients reuse the ids of requests that have ended, so `key` names one for longer only if it `isUnique`. */
  async reply(
    { key, isUnique, signal }: { key: string; isUnique: boolean; signal: AbortSignal },
    serve: (isAfterCancel: boolean) => Promise<Reply>,
  ): Promise<Reply> {
    const earlier = this.underWay.get(key) ?? this.answered.get(key)
    if (earlier) {
      await earlier.reply.catch(() => {})
      if (!earlier.wasCancelled) return earlier.reply
    }
    const served: Served<Reply> = { reply: serve(earlier !== undefined) }
    this.underWay.set(key, served)
    try {
      const reply = await served.reply.finally(() => signal.aborted && (served.wasCancelled = true))
      if (isUnique) this.answered.set(key, served)
      return reply
    } finally {
      this.underWay.delete(key)
    }
  }
}

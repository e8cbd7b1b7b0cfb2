// Hands a store's due wake-ups to handlers. A wake-up is claimed before its handler starts, the claim is renewed while
// that runs, and it is settled afterwards. A claim that is not renewed lapses, and the wake-up is then due again.
import { checkOptionNames, integerOption, wrongOption } from '../base/options.js'
import { RENEWALS_PER_LEASE } from './options.js'
import type { DueWakeUp, ListenOptions, WakeUp, WakeUpHandler, WakeUpListener } from './store.js'

export interface Claim {
  wakeUp: DueWakeUp
  /** Tells this wake-up from a later one with the same key. */
  token: string
}

/** What follows a delivery: nothing, the time that the handler gave, or another attempt. */
export type FollowUp = undefined | { atMs: number } | { retryInMs: number }

export interface WakeUpQueue {
  /** How often to look for what other hosts have added. */
  readonly pollMs: number
  claim(tool: string, count: number): Promise<Claim[]>
  renew(tool: string, claims: Claim[]): Promise<void>
  settle(claim: Claim, followUp: FollowUp): Promise<void>
}

const FIRST_RETRY_MS = 1000
const MAX_RETRY_MS = 5 * 60_000
/** Within the years that every database can write down. */
const LATEST_MS = Date.UTC(9999, 0)

/** A whole number that a database can hold, and never earlier than was asked. */
function readDueTime(atMs: number): number {
  if (typeof atMs !== 'number' || Number.isNaN(atMs))
    throw wrongOption('A wake-up', 'atMs', 'a time in milliseconds', atMs)
  return Math.min(Math.max(0, Math.ceil(atMs)), LATEST_MS)
}

/** Of several with one key, the last counts. */
export function readWakeUps(wakeUps: WakeUp[] = []): WakeUp[] {
  return [...new Map(wakeUps.map((each) => [each.key, { ...each, atMs: readDueTime(each.atMs) }])).values()]
}

class Listener {
  readonly #underWay = new Map<Claim, Promise<void>>()
  readonly #renewal: ReturnType<typeof setInterval>
  #timer?: ReturnType<typeof setTimeout>
  #nextPollAt = Infinity
  #polling?: Promise<void>
  /** The last poll found some, or had no room, so more may be due. */
  #isBehind = false
  #isRenewing = false
  #stopped?: Promise<void>

  constructor(
    private readonly queue: WakeUpQueue,
    private readonly leaseMs: number,
    readonly tool: string,
    private readonly handler: WakeUpHandler,
    private readonly options: Required<ListenOptions>,
  ) {
    this.#renewal = setInterval(() => void this.#renew(), leaseMs / RENEWALS_PER_LEASE)
    this.#renewal.unref?.()
    this.pollIn(0)
  }

  /** Or sooner, if a poll is planned already. */
  pollIn(delayMs: number): void {
    const ms = Math.min(Math.max(0, delayMs), this.queue.pollMs)
    if (this.#stopped || performance.now() + ms >= this.#nextPollAt) return
    this.#nextPollAt = performance.now() + ms
    if (!this.#polling) this.#setTimer()
  }

  stop(): Promise<void> {
    return (this.#stopped ??= this.#finish())
  }

  /** Its store is closing, so what fails from now on is no news. */
  abandon(): void {
    this.options.onError = () => {}
    void this.stop()
  }

  async #finish(): Promise<void> {
    clearTimeout(this.#timer)
    await this.#polling
    await Promise.all(this.#underWay.values())
    clearInterval(this.#renewal)
  }

  #setTimer(): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(
      () => {
        this.#nextPollAt = Infinity
        this.#polling = this.#poll().then(() => {
          this.#polling = undefined
          this.#nextPollAt = Math.min(this.#nextPollAt, performance.now() + this.queue.pollMs)
          if (!this.#stopped) this.#setTimer()
        })
      },
      Math.max(0, Math.ceil(this.#nextPollAt - performance.now())),
    )
    this.#timer.unref?.()
  }

  async #poll(): Promise<void> {
    const room = this.options.concurrency - this.#underWay.size
    try {
      const claims = room > 0 ? await this.queue.claim(this.tool, room) : []
      this.#isBehind = claims.length > 0 || room === 0
      for (const claim of claims) {
        const delivery = this.#deliver(claim).then((followUp) => {
          this.#underWay.delete(claim)
          // A handler that keeps asking for a time that has passed must not make this loop spin.
          if (this.#isBehind && (!followUp || claims.length === room)) this.pollIn(0)
        })
        this.#underWay.set(claim, delivery)
      }
    } catch (error) {
      this.#report(error)
    }
  }

  async #deliver(claim: Claim): Promise<FollowUp> {
    const followUp = this.#stopped ? { atMs: claim.wakeUp.atMs } : await this.#handle(claim.wakeUp)
    // If this fails, the claim lapses and the wake-up comes again.
    await this.queue.settle(claim, followUp).catch((error) => this.#report(error))
    return followUp
  }

  async #handle(wakeUp: DueWakeUp): Promise<FollowUp> {
    try {
      const answer = await this.handler({ ...wakeUp })
      return answer?.atMs === undefined ? undefined : { atMs: readDueTime(answer.atMs) }
    } catch (error) {
      this.#report(error)
      const firstMs = Math.min(FIRST_RETRY_MS, this.leaseMs)
      return { retryInMs: Math.min(firstMs * 2 ** (wakeUp.attempt - 1), MAX_RETRY_MS) }
    }
  }

  async #renew(): Promise<void> {
    if (this.#isRenewing || this.#underWay.size === 0) return
    this.#isRenewing = true
    await this.queue.renew(this.tool, [...this.#underWay.keys()]).catch((error) => this.#report(error))
    this.#isRenewing = false
  }

  #report(error: unknown): void {
    try {
      this.options.onError(error)
    } catch {
      // There is nobody else to tell, and listening must go on.
    }
  }
}

/** The listeners of one store. */
export class WakeUpListeners {
  readonly #listeners = new Set<Listener>()

  constructor(
    private readonly queue: WakeUpQueue,
    private readonly leaseMs: number,
  ) {}

  listen(tool: string, handler: WakeUpHandler, options: ListenOptions = {}): WakeUpListener {
    if (typeof tool !== 'string') throw wrongOption('listen', 'the tool', "a code tool's id", tool)
    if (typeof handler !== 'function') throw wrongOption('listen', 'the handler', 'a function', handler)
    checkOptionNames('listen', options, ['concurrency', 'onError'])
    const listener = new Listener(this.queue, this.leaseMs, tool, handler, {
      concurrency: integerOption('listen', 'concurrency', options.concurrency, { fallback: 64, min: 1 }),
      onError: options.onError ?? (() => {}),
    })
    this.#listeners.add(listener)
    return { stop: () => listener.stop().then(() => void this.#listeners.delete(listener)) }
  }

  /** This process has added these, so it need not wait for a poll to hear of them. */
  expect(tool: string, wakeUps: WakeUp[] = []): void {
    for (const listener of this.#listeners) {
      if (listener.tool === tool) for (const { atMs } of wakeUps) listener.pollIn(atMs - Date.now() + 1)
    }
  }

  /** Handlers are not waited for, as they may take any time. Their wake-ups come again. */
  abandon(): void {
    for (const listener of this.#listeners) listener.abandon()
    this.#listeners.clear()
  }
}

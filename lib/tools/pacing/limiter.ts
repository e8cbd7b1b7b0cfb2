// The limits that calls share across runs and code modes. Each is a queue with a number of slots. A call keeps a
// slot of `concurrency` while it runs, and one of a rate for the rate's period. With a store that hosts share, a
// call of a named group takes each slot twice: here, where conversations take turns, and then in the store.
import PQueue from 'p-queue'
import { messageOf, namedError } from '../../base/objects.js'
import type { SharedLimit } from '../../stores/store.js'
import { Brake } from './brake.js'
import { later, type Timer } from './timers.js'
import { type Turn, Turns } from './turns.js'
import type { PacedCall, Rate, PacingWait } from './types.js'

/** The least time for which a call that ignores its abort signal keeps its slot. */
const MIN_GRACE_MS = 1000
/**
 * A server counts a request when it arrives, which is some time between the call's start and its end. So the
 * period counts from the end, but from no later than this share of itself after the start.
 */
const ARRIVAL_SHARE = 0.1

type Release = () => void

/** A call's leave to start. */
export interface Pass {
  /** See `Attempt`. */
  readonly starting: () => void
  /** Call it when the attempt has settled. */
  end(): void
}

/** Aborting `signal` leaves the queue, or gives the slot back. */
function takeSlot(queue: PQueue, priority: number, signal: AbortSignal): Promise<Release> {
  return new Promise((resolve, reject) => {
    queue.add(() => new Promise<void>((release) => resolve(release)), { priority, signal }).catch(reject)
  })
}

export class Limiter {
  readonly turns = new Turns()
  private readonly running = new PQueue()
  /** By period. */
  private readonly rates = new Map<number, PQueue>()
  readonly brake = new Brake()

  /** `kind` is what a call waits for while all slots are taken. */
  constructor(private readonly kind: 'serial' | 'concurrency') {}

  /** Every limit that any of the group's tools states holds for all of them. */
  restrict({ concurrency, rate }: { concurrency: number; rate?: Rate }): void {
    this.running.concurrency = Math.min(this.running.concurrency, concurrency)
    if (!rate) return
    const queue = this.rates.get(rate.perMs) ?? new PQueue()
    queue.concurrency = Math.min(queue.concurrency, rate.calls)
    this.rates.set(rate.perMs, queue)
  }

  get slowestRate(): Rate | undefined {
    const rates = [...this.rates].map(([perMs, queue]) => ({ calls: queue.concurrency, perMs }))
    return rates.sort((a, b) => a.calls / a.perMs - b.calls / b.perMs)[0]
  }

  /** Waits until every limit allows a start. Other hosts know the limits as `sharedName`, if they know them. */
  async admit(call: PacedCall, turn: Turn, sharedName: string | undefined): Promise<Pass> {
    const waiting = new AbortController()
    const leave = (): void => waiting.abort(call.signal.reason)
    const sharedSlots: ((wasUsed: boolean) => void)[] = []
    async function take(queue: PQueue, wait: PacingWait, periodMs = 0): Promise<Release> {
      const mustWait = queue.isPaused || queue.pending >= queue.concurrency
      if (mustWait) call.waitsFor(wait)
      const releaseLocal = await takeSlot(queue, turn.priority, waiting.signal).finally(
        () => mustWait && call.waitsFor(undefined),
      )
      const slots = queue.concurrency
      const releaseShared =
        sharedName !== undefined && slots !== Infinity
          ? await takeShared(call, { name: sharedName, slots, periodMs }, wait)
          : undefined
      if (releaseShared) sharedSlots.push(releaseShared)
      return () => {
        releaseShared?.(true)
        if (periodMs > 0) later(periodMs, releaseLocal)
        else releaseLocal()
      }
    }

    call.signal.throwIfAborted()
    call.signal.addEventListener('abort', leave)
    try {
      const releaseRunning = await take(this.running, this.kind)
      const periods: Pass[] = []
      // In the same order on every host, or two could each hold what the other waits for.
      for (const [perMs, queue] of [...this.rates].sort(([a], [b]) => a - b))
        periods.push(this.keepForPeriod(perMs, await take(queue, 'rate', perMs)))
      const releaseBrake = await take(this.brake.queue, 'rate')
      call.signal.throwIfAborted()
      turn.started()
      const end = keepWhileRunning(call, () => {
        for (const period of periods) period.end()
        releaseRunning()
        releaseBrake()
      })
      return { starting: () => periods.forEach((period) => period.starting()), end }
    } catch (error) {
      waiting.abort(error)
      for (const release of sharedSlots) release(false)
      throw error
    } finally {
      call.signal.removeEventListener('abort', leave)
    }
  }

  private keepForPeriod(perMs: number, startPeriod: Release): Pass {
    let latestArrival: Timer | undefined
    let hasArrived = false
    const end = (): void => {
      if (hasArrived) return
      hasArrived = true
      clearTimeout(latestArrival)
      startPeriod()
      // The timer holds the limiter, so that a rate outlasts tools that are made anew for each run.
      later(perMs, () => this)
    }
    return { starting: () => void (latestArrival ??= later(perMs * ARRIVAL_SHARE, end)), end }
  }
}

/** Undefined without a store that hosts share. */
async function takeShared(call: PacedCall, limit: SharedLimit, wait: PacingWait) {
  let hasWaited = false
  try {
    return await call.sharedLimits?.take(limit, call.signal, () => {
      hasWaited = true
      call.waitsFor(wait)
    })
  } catch (thrown) {
    call.signal.throwIfAborted()
    throw namedError(
      'StoreError',
      `The tool was not called, since the store that holds its group's limits failed: ${messageOf(thrown)}`,
    )
  } finally {
    if (hasWaited) call.waitsFor(undefined)
  }
}

/** A call that outlives its run keeps its slot for another timeout, so that one that hangs cannot block for good. */
function keepWhileRunning({ signal, timeoutMs }: PacedCall, release: Release): Release {
  let grace: Timer | undefined
  function startGrace(): void {
    grace = later(Math.max(timeoutMs, MIN_GRACE_MS), release)
  }
  signal.addEventListener('abort', startGrace)
  return () => {
    signal.removeEventListener('abort', startGrace)
    clearTimeout(grace)
    release()
  }
}

/** The limiters of one kind, by a group's name or by a tool that names none. */
export class Limiters {
  private readonly ofTools = new WeakMap<object, Limiter>()
  /** Weak, as a server may make a group for each of its users. */
  private readonly named = new Map<string, WeakRef<Limiter>>()
  private readonly unusedNames = new FinalizationRegistry<string>((name) => {
    if (!this.named.get(name)?.deref()) this.named.delete(name)
  })

  constructor(private readonly kind: 'serial' | 'concurrency') {}

  of(key: string | object): Limiter {
    const known = typeof key === 'string' ? this.named.get(key)?.deref() : this.ofTools.get(key)
    if (known) return known
    const limiter = new Limiter(this.kind)
    if (typeof key === 'string') {
      this.named.set(key, new WeakRef(limiter))
      this.unusedNames.register(limiter, key)
    } else this.ofTools.set(key, limiter)
    return limiter
  }
}

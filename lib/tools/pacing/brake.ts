// Slows a group down after "too many requests". Nothing starts during the wait that was asked for. Then as many
// calls start as were accepted the last time, and after those batches of 1, 2, 4 and so on, so that finding the
// limit again costs one refusal, not one for each call that waits.
import PQueue from 'p-queue'
import { later, type Timer } from './timers.js'

/** For a refusal that names no time. Most limits are by the second. */
const DEFAULT_HOLD_MS = 1000
const MIN_HOLD_MS = 50
/** A wait that is longer than this and than the run's timeout is cut, in case it is a mistake or one user's alone. */
const LONG_HOLD_MS = 60_000
/** A batch waits this long, at most, for the answers to the one before. */
const BATCH_PATIENCE_MS = 1000
/** After a batch of this size, the group is no longer slowed. */
const LAST_BATCH = 256

export class Brake {
  readonly queue = new PQueue()
  private heldUntil = 0
  private holding = false
  /** Holds in a row between which nothing was accepted. */
  private vainHolds = 0
  /** Calls since the last hold that were not refused. */
  private accepted = 0
  private leftInBatch = Infinity
  private nextBatch = 1
  private timer?: Timer

  constructor() {
    this.queue.on('active', () => {
      this.accepted++
      if (--this.leftInBatch > 0) return
      this.queue.pause()
      this.timer = later(BATCH_PATIENCE_MS, () => this.startNextBatch())
    })
    this.queue.on('pendingZero', () => {
      if (this.queue.isPaused && !this.holding) this.startNextBatch()
    })
  }

  get holdLeftMs(): number {
    return Math.max(0, this.heldUntil - performance.now())
  }

  /** A call was refused. */
  hold(askedMs: number | undefined, timeoutMs: number): void {
    this.accepted--
    const least = (askedMs === undefined ? DEFAULT_HOLD_MS : MIN_HOLD_MS) * 2 ** this.vainHolds
    const ms = Math.min(Math.max(askedMs ?? 0, least), Math.max(LONG_HOLD_MS, timeoutMs))
    if (ms <= this.holdLeftMs) return
    this.heldUntil = performance.now() + ms
    this.holding = true
    this.queue.pause()
    clearTimeout(this.timer)
    this.timer = later(ms, () => this.endHold())
  }

  private endHold(): void {
    const { accepted } = this
    this.holding = false
    this.vainHolds = accepted > 0 ? 0 : this.vainHolds + 1
    this.accepted = 0
    this.nextBatch = 1
    this.startBatch(Math.max(1, accepted))
  }

  private startNextBatch(): void {
    const size = this.nextBatch
    this.nextBatch *= 2
    this.startBatch(size > LAST_BATCH ? Infinity : size)
  }

  private startBatch(size: number): void {
    clearTimeout(this.timer)
    this.leftInBatch = size
    this.queue.start()
  }
}

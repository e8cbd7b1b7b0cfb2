// The rules by which runs get an engine, on every transport that queues: how many at once, in which order, within
// how much memory, and when one is turned away.
import { MIB } from '../../base/limits.js'
import { Stop } from '../../core/frames.js'
import type { Run } from '../../run/run.js'
import { limitDepth } from './depth.js'
import { countShed, startMeasuring, stopMeasuring, type TransportStats } from './metrics.js'

/** What a pool of helpers, workers or threads does for its admission. */
export interface Engines {
  /** For metrics. */
  readonly kind: string
  /** Gives the run an engine. False when none can take it now. */
  start(run: Run): boolean
  /** A run that `start` took has ended. */
  release(run: Run): void
  /** `start` has refused, and this many runs could start. */
  grow(runs: number): void
  /** How many processes or workers there are, and how many of them cannot take a run yet. */
  count(): { all: number; booting: number }
  memoryBytes(): number
  /** The memory that the run's end would free. */
  weigh(run: Run): number
  /** Every `TICK_MS` while there are runs. */
  inspect?(): void
}

export interface Capacity {
  /** Nested runs and runs that wait for a person do not count. */
  runs: number
  /**
   * Up to here, a place is added whenever no run has ended for a while. They may all be waiting for tools that
   * themselves run code mode, which nothing in a browser could tell us.
   */
  runsWhenStalled?: number
  memoryBytes: number
}

interface Ticket {
  run: Run
  /** The run whose tool has started this one. */
  outer: Run | undefined
  patience?: ReturnType<typeof setTimeout>
}

export const TICK_MS = 50
const STALL_TICKS = 2
/** For the memory of stopped runs to be freed, and seen to be. */
const RELIEF_TICKS = 2
/** From this share of the budget, new runs wait. */
const NEAR_BUDGET = 0.85
/** Nested runs take no place, so this keeps one program from starting a run for every call. */
const MAX_NESTED_RUNS = 8
/** In a row, with no engine that works. */
const MAX_FAILED_BOOTS = 3

export class Admission {
  private readonly queue = new Set<Ticket>()
  /** The queue as a stack. Until the next tick it also has some that have left. */
  private arrivals: Ticket[] = []
  private readonly nestedQueue = new Set<Ticket>()
  private readonly running = new Set<Run>()
  private readonly holdingPlaces = new Set<Run>()
  private readonly nestedCounts = new WeakMap<Run, number>()
  private places: number
  /** Since the queue was last empty. */
  private isShedding = false
  private shedCount = 0
  private failedBoots = 0
  private ticksWithoutEnd = 0
  private ticksOfRelief = 0
  private ticker: ReturnType<typeof setInterval> | undefined

  constructor(
    readonly engines: Engines,
    private readonly capacity: Capacity,
  ) {
    this.places = capacity.runs
  }

  get waiting(): number {
    return this.queue.size + this.nestedQueue.size
  }

  submit(run: Run): void {
    limitDepth(run)
    if (run.ended) return
    const ticket: Ticket = { run, outer: run.parent?.ended === false ? run.parent : undefined }
    run.onAskingChange = () => this.onAskingChange(ticket)
    run.onEnd = () => this.onEnd(ticket)
    if (this.queue.size === 0) this.isShedding = false
    this.queueOf(ticket).add(ticket)
    this.arrivals.push(ticket)
    startMeasuring(this)
    // A run whose clock stands still has no timer of its own to keep the host alive.
    ;(this.ticker ??= setInterval(() => this.tick(), TICK_MS)).ref?.()
    this.schedule()
    if (this.queueOf(ticket).has(ticket))
      ticket.patience = setTimeout(() => this.losePatience(ticket), Math.max(0, patienceLeftMs(run)))
  }

  /** Starts the runs that may start. For whenever an engine may have come free. */
  schedule(): void {
    if (this.waiting === 0 || this.isShortOfMemory()) return
    let refused = 0
    for (const ticket of this.nestedQueue) {
      if ((this.nestedCounts.get(ticket.outer!) ?? 0) + refused >= MAX_NESTED_RUNS) continue
      if (!this.start(ticket)) refused++
    }
    while (refused === 0 && this.queue.size > 0 && this.holdingPlaces.size < this.places) {
      if (this.isShortOfMemory() || !this.start(this.next())) break
    }
    refused += Math.max(0, Math.min(this.queue.size, this.places - this.holdingPlaces.size))
    if (refused > 0 && !this.isShortOfMemory()) this.engines.grow(refused)
  }

  onEngineFree(): void {
    this.failedBoots = 0
    this.schedule()
  }

  /** While any engine works, the waiting runs still have a chance. Returns whether they were given up. */
  onFailedBoot(cause: string): boolean {
    const { all, booting } = this.engines.count()
    if (all > booting || ++this.failedBoots < MAX_FAILED_BOOTS) return false
    this.failedBoots = 0
    for (const { run } of [...this.nestedQueue, ...this.queue]) run.stop(Stop.ENGINE, cause)
    return true
  }

  /** Ends every run with `AbortError`. */
  abortAll(cause: string): void {
    for (const { run } of [...this.nestedQueue, ...this.queue]) run.stop(Stop.ABORT, cause)
    for (const run of [...this.running]) run.stop(Stop.ABORT, cause)
  }

  stats(): TransportStats {
    return {
      live: this.running.size,
      waiting: this.waiting,
      shed: this.shedCount,
      helpers: this.engines.count().all,
      memoryBytes: this.engines.memoryBytes(),
    }
  }

  private queueOf({ outer }: Ticket): Set<Ticket> {
    return outer ? this.nestedQueue : this.queue
  }

  /**
   * Once runs are being shed, the oldest would always start with half of its time gone, so the newest goes first.
   * So it does in a stall, since a nested run that we cannot tell from others is newer than those that wait for it.
   */
  private next(): Ticket {
    if (!this.isShedding && this.places === this.capacity.runs) return this.queue.values().next().value!
    while (!this.queue.has(this.arrivals.at(-1)!)) this.arrivals.pop()
    return this.arrivals.at(-1)!
  }

  private isShortOfMemory(): boolean {
    return this.running.size > 0 && this.engines.memoryBytes() > NEAR_BUDGET * this.capacity.memoryBytes
  }

  /** False when the engines refuse it. */
  private start(ticket: Ticket): boolean {
    const { run, outer } = ticket
    // A blocked loop may bring us here before its timer.
    if (ticket.patience && patienceLeftMs(run) < 0) this.losePatience(ticket)
    if (run.ended) return true
    if (!this.engines.start(run)) return false
    if (run.ended) {
      this.engines.release(run)
      return true
    }
    clearTimeout(ticket.patience)
    this.queueOf(ticket).delete(ticket)
    this.running.add(run)
    if (outer) this.nestedCounts.set(outer, (this.nestedCounts.get(outer) ?? 0) + 1)
    else this.holdingPlaces.add(run)
    return true
  }

  /** A run that started later could be cut off amid its writes, and would keep others waiting for nothing. */
  private losePatience(ticket: Ticket): void {
    clearTimeout(ticket.patience)
    ticket.patience = undefined
    // That an engine is being started for it is no overload, and a short timeout must work on a cold host too.
    const { booting } = this.engines.count()
    if (booting > 0 && (this.running.size === 0 || this.waiting <= booting)) return
    this.shedCount++
    this.isShedding = true
    countShed(this)
    const reason = this.isShortOfMemory()
      ? 'its memory is nearly used up'
      : `${this.running.size} runs are under way`
    ticket.run.stop(Stop.BUSY, `${reason}, and this one could not start within half of its timeout`)
  }

  private onAskingChange({ run, outer }: Ticket): void {
    if (outer || !this.running.has(run)) return
    if (run.asking) this.holdingPlaces.delete(run)
    else this.holdingPlaces.add(run)
    this.schedule()
  }

  private onEnd(ticket: Ticket): void {
    const { run, outer } = ticket
    clearTimeout(ticket.patience)
    this.queueOf(ticket).delete(ticket)
    if (this.running.delete(run)) {
      this.holdingPlaces.delete(run)
      if (outer) this.nestedCounts.set(outer, this.nestedCounts.get(outer)! - 1)
      this.ticksWithoutEnd = 0
      this.engines.release(run)
    }
    if (this.waiting > 0) queueMicrotask(() => this.schedule())
    else if (this.running.size === 0) this.ticker?.unref?.()
  }

  private tick(): void {
    this.arrivals = [...this.queue]
    this.engines.inspect?.()
    this.keepBudget()
    this.relieveStall()
    this.schedule()
    if (this.waiting + this.running.size > 0) return
    clearInterval(this.ticker)
    this.ticker = undefined
    if (this.engines.count().all === 0) stopMeasuring(this)
  }

  private relieveStall(): void {
    const { runs, runsWhenStalled = runs } = this.capacity
    if (this.queue.size === 0) this.places = runs
    if (this.queue.size === 0 || this.holdingPlaces.size < this.places) this.ticksWithoutEnd = 0
    if (++this.ticksWithoutEnd > STALL_TICKS)
      this.places = Math.max(runs, Math.min(this.holdingPlaces.size + 1, runsWhenStalled))
  }

  private keepBudget(): void {
    const budget = this.capacity.memoryBytes
    let excess = this.engines.memoryBytes() - budget
    if (this.ticksOfRelief-- > 0 || excess <= 0) return
    // Of equals the newest goes, which has done the least.
    const weighed = [...this.running].reverse().map((run) => ({ run, bytes: this.engines.weigh(run) }))
    weighed.sort((one, other) => other.bytes - one.bytes)
    const message =
      `The program was stopped, as the largest of the runs that together outgrew the host's ${Math.round(budget / MIB)} MB ` +
      '(maxMemoryMb). Work through the data in smaller batches and keep only what the answer needs.'
    for (const { run, bytes } of weighed) {
      if (excess <= 0 || bytes < weighed[0]!.bytes / 2) break
      excess -= bytes
      run.fail({ name: 'MemoryLimitError', message })
    }
    this.ticksOfRelief = RELIEF_TICKS
  }
}

function patienceLeftMs(run: Run): number {
  return run.request.timeout / 2 - run.elapsedMs
}

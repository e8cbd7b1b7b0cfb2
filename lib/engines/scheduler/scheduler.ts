// Decides which run has an engine, on every transport that queues. A run is in one of three states:
//
//   queued   It waits for a place, a core, memory or an engine that is starting.
//   placed   An engine has it. It is queued again if that engine dies.
//   dormant  It has given up its engine for a long wait, and is queued again when it wakes.
//
// Only a run that has never started is shed. News from engines and runs changes these states at once, but runs are
// started later, in `schedule`, so that nothing is entered twice.
import { regionOf } from '../../base/region.js'
import { Stop, Wait } from '../../core/frames.js'
import type { Run } from '../../run/run.js'
import { CLOSED } from '../contract.js'
import { limitDepth } from '../depth.js'
import { MemoryBudget, NEAR_BUDGET } from './budget.js'
import { Cores, LOAN_MS } from './cores.js'
import { type Engine, type Evidence, type News, type Placement, TICK_MS } from './engine.js'
import { Fleet } from './fleet.js'
import { countShed, startMeasuring, stopMeasuring, type TransportStats } from './metrics.js'
import { Places } from './places.js'
import { type Barred, type Party, Queue, type Ticket } from './queue.js'

export interface Capacity {
  /** Runs that have an engine. Nested ones do not count. */
  runs: number
  /** The same, while no place comes free. */
  runsWhenStalled?: number
  memoryBytes: number
  /** Absent where engines cannot tell which runs compute, or the user has said how many may. */
  cores?: number
}

const MAX_FAILED_BOOTS = 3
/** Of runs that find no engine, one pass looks at so many. No more engines are ever started at once. */
const MAX_REFUSED = 16
/** For what passes without news: a guest falls asleep, or a run becomes ready to give up its engine. */
const RETRY_MS = 2
/** A party with more runs than this floods. It waits for a spare isolate, but not for as long as others take them. */
const FLOOD_RUNS = 32
const MAX_SPARE_WAIT_MS = 10
/** It does so for this long after the start of a party that does not flood. */
const NEIGHBOUR_MS = 5000
/** While all runs are dormant, the ticker only keeps the host alive. */
const SLOW_TICK_MS = 60_000

export class Scheduler<Kind extends Engine = Engine> {
  readonly fleet: Fleet<Kind>
  /** For metrics. */
  readonly name: string
  /** How many times a run has gone on after losing its engine. */
  moved = 0
  /** Takes over the waiting runs if no engine has ever started. Without it they fail. */
  fallBack: ((run: Run, cause: string) => void) | undefined

  private readonly tickets = new Map<Run, Ticket>()
  private readonly queue = new Queue()
  private readonly places: Places
  private readonly cores: Cores | undefined
  private readonly budget: MemoryBudget
  private shedCount = 0
  private readonly lastStartMs = { flooding: -Infinity, modest: -Infinity }
  private isPassDue = false
  private retry: ReturnType<typeof setTimeout> | undefined
  private ticker: { timer: ReturnType<typeof setInterval>; everyMs: number } | undefined

  constructor(placement: Placement<Kind>, capacity: Capacity) {
    this.name = placement.name
    this.fleet = new Fleet(placement, (news) => this.hear(news))
    this.places = new Places(capacity.runs, capacity.runsWhenStalled)
    this.budget = new MemoryBudget(capacity.memoryBytes)
    this.cores = capacity.cores === undefined ? undefined : new Cores(capacity.cores)
  }

  submit(run: Run): void {
    limitDepth(run)
    if (run.ended) return
    const outer = run.parent?.ended === false ? run.parent : undefined
    const ticket: Ticket = {
      run,
      outer,
      party: (outer && this.tickets.get(outer)?.party) ?? run.request.party,
      region: regionOf(run.request.region),
      isSuspect: false,
      line: undefined,
      engine: undefined,
      patience: undefined,
    }
    this.tickets.set(run, ticket)
    run.onEnd = () => this.dismiss(ticket)
    run.onDormant = () => this.vacate(ticket)
    run.onWake = () => this.enqueue(ticket)
    startMeasuring(this)
    this.fleet.keepWarm()
    this.enqueue(ticket, this.queue.size === 0)
    if (ticket.line && !run.hasStarted)
      ticket.patience = setTimeout(() => this.shed(ticket), run.request.timeout / 2)
  }

  /** Interrupts every run, and ends the engines. */
  close(): Promise<void> {
    for (const run of [...this.tickets.keys()]) run.interrupt(CLOSED)
    return this.fleet.close()
  }

  stats(): TransportStats {
    const { tickets, queue, places, fleet } = this
    return {
      live: places.tickets.size,
      dormant: tickets.size - places.tickets.size - queue.size,
      waiting: queue.size,
      shed: this.shedCount,
      helpers: fleet.size,
      memoryBytes: fleet.memoryBytes,
    }
  }

  private enqueue(ticket: Ticket, startsAtOnce = false): void {
    if (ticket.line || ticket.engine || ticket.run.ended) return
    this.queue.add(ticket)
    this.tickEvery(TICK_MS)
    if (startsAtOnce) this.schedule()
    else this.scheduleSoon()
  }

  /** Takes it out of the queue or its engine. */
  private vacate(ticket: Ticket): void {
    clearTimeout(ticket.patience)
    ticket.line?.remove(ticket, false)
    if (!ticket.engine) return
    ticket.engine.release(ticket.run)
    ticket.engine = undefined
    this.places.remove(ticket)
    this.cores?.forget(ticket)
    this.scheduleSoon()
  }

  private dismiss(ticket: Ticket): void {
    this.vacate(ticket)
    this.tickets.delete(ticket.run)
    if (this.tickets.size > 0) return
    this.tickEvery(TICK_MS)
    this.ticker?.timer.unref?.()
  }

  private hear(news: News): void {
    if (news.kind === 'lost') this.move(news.run, news.evidence, news.cause)
    if (news.kind === 'gone' && news.bootFailure !== undefined) this.noteFailedBoot(news.bootFailure)
    if (news.kind === 'gone' && this.tickets.size + this.fleet.size === 0) stopMeasuring(this)
    this.scheduleSoon()
  }

  /** A run that may have brought its engine down goes on alone. If that happens again, it is the culprit. */
  private move(run: Run, evidence: Evidence, cause: string): void {
    const ticket = this.tickets.get(run)
    if (!ticket) return
    if (!run.canMove || (ticket.isSuspect && evidence !== 'none'))
      return run.stop(evidence === 'memory' ? Stop.MEMORY : Stop.ENGINE, cause)
    ticket.isSuspect ||= evidence !== 'none'
    this.moved++
    run.detach()
    this.vacate(ticket)
    run.waitsFor(Wait.QUEUE)
    this.enqueue(ticket)
  }

  /** While any engine works, the waiting runs still have a chance. */
  private noteFailedBoot(cause: string): void {
    const { fleet } = this
    if (fleet.failedBoots < MAX_FAILED_BOOTS) return
    fleet.failedBoots = 0
    for (const ticket of [...this.tickets.values()].filter(({ line }) => line)) {
      if (!this.fallBack || fleet.hasEverBooted) ticket.run.stop(Stop.ENGINE, cause)
      else {
        this.dismiss(ticket)
        this.fallBack(ticket.run, cause)
      }
    }
  }

  private shed(ticket: Ticket): void {
    const { fleet, places, queue } = this
    // That an engine is being started for it is no overload, and a short timeout must work on a cold host too.
    if (places.tickets.size === 0 || queue.size <= fleet.booting) return
    this.shedCount++
    countShed(this)
    // Under overload the oldest run would always have waited for as long as it can, and the newest not at all.
    ticket.line!.isReversed = true
    const reason = this.isShortOfMemory()
      ? 'its memory is nearly used up'
      : `${places.tickets.size} runs are under way`
    ticket.run.stop(Stop.BUSY, `${reason}, and this one could not start within half of its timeout`)
  }

  private scheduleSoon(): void {
    if (this.isPassDue || this.queue.size === 0) return
    this.isPassDue = true
    queueMicrotask(() => {
      this.isPassDue = false
      this.schedule()
    })
  }

  /** Starts the runs that may start, and the engines that are missing. */
  private schedule(): void {
    const { queue, places, cores } = this
    if (queue.size === 0) return
    cores?.survey(cores.areScarce(places.tickets.size) ? this.awakeTickets() : [])
    const refused: Ticket[] = []
    const barred: Barred = {
      party: (party) => cores?.admits(party) === false || this.mustLeaveSpare(party),
      ticket: (ticket) => refused.includes(ticket) || (!!ticket.outer && !places.mayNest(ticket.outer)),
    }
    let free = places.free
    while (queue.size > 0 && refused.length < MAX_REFUSED && !cores?.isFull && !this.isShortOfMemory()) {
      const ticket = queue.nested.next(barred) ?? (free > 0 ? queue.next(barred, places.heldBy) : undefined)
      if (!ticket) break
      if (!this.place(ticket)) refused.push(ticket)
      if (!ticket.outer && !ticket.run.ended) free--
    }
    this.fleet.isWanted = queue.size > 0
    if (!this.isShortOfMemory()) this.fleet.grow(refused)
    if (queue.size > refused.length && (places.free <= 0 || cores?.hasBriefRuns || cores?.isContended))
      this.retry ??= setTimeout(() => this.tryHarder(), RETRY_MS)
  }

  /** Building an isolate takes as long as a short run, so a party that floods leaves the others the last one, and a head start. */
  private mustLeaveSpare(party: Party): boolean {
    const { fleet, cores, lastStartMs } = this
    const nowMs = performance.now()
    const hasModestNeighbour = cores?.isContended && nowMs < lastStartMs.modest + NEIGHBOUR_MS
    if (!hasModestNeighbour || nowMs > lastStartMs.flooding + MAX_SPARE_WAIT_MS) return false
    const isLending = nowMs < lastStartMs.modest + LOAN_MS
    return this.floods(party) && (isLending || fleet.engines.some((engine) => engine.isShortOfSpares))
  }

  private floods(party: Party): boolean {
    return this.places.heldBy(party) + this.queue.fresh.sizeOf(party) > FLOOD_RUNS
  }

  /** False when no engine can take it now. */
  private place(ticket: Ticket): boolean {
    const [floods, nowMs] = [this.floods(ticket.party), performance.now()]
    const engine = this.fleet.choose(ticket, !floods && nowMs < this.lastStartMs.flooding + NEIGHBOUR_MS)
    if (!engine) return false
    ticket.line!.remove(ticket, true)
    clearTimeout(ticket.patience)
    ticket.engine = engine
    this.places.add(ticket)
    this.cores?.noteStart(ticket)
    this.lastStartMs[floods ? 'flooding' : 'modest'] = nowMs
    engine.start(ticket)
    return true
  }

  private tryHarder(): void {
    const { queue, places } = this
    const wanted = queue.started.size + queue.fresh.size - (this.isShortOfMemory() ? 0 : places.free)
    if (wanted > 0 && (places.free <= 0 || this.isShortOfMemory()))
      places.reclaim(Math.min(wanted, MAX_REFUSED))
    clearTimeout(this.retry)
    this.retry = undefined
    this.schedule()
  }

  private awakeTickets(): Ticket[] {
    const runs = this.fleet.engines.flatMap((engine) => engine.awakeRuns?.() ?? [])
    return runs.map((run) => this.tickets.get(run)!)
  }

  private isShortOfMemory(): boolean {
    return this.places.tickets.size > 0 && this.fleet.memoryBytes > NEAR_BUDGET * this.budget.bytes
  }

  /** The ticker also keeps the host alive, since a run whose clock stands still has no timer of its own. */
  private tickEvery(everyMs: number): void {
    if (this.ticker?.everyMs !== everyMs) {
      clearInterval(this.ticker?.timer)
      this.ticker = { timer: setInterval(() => this.tick(), everyMs), everyMs }
    }
    this.ticker.timer.ref?.()
  }

  private hasWaitingCaller(): boolean {
    for (const run of this.tickets.keys()) if (run.request.caller.isAway?.() !== true) return true
    return false
  }

  private tick(): void {
    const { fleet, places, queue } = this
    for (const engine of fleet.engines) engine.inspect?.()
    this.cores?.tick(this.awakeTickets())
    fleet.isWanted = queue.size > 0
    fleet.trim(fleet.memoryBytes > this.budget.bytes)
    this.budget.tick(places.tickets, fleet.memoryBytes)
    places.tick(queue.size > queue.nested.size)
    if (queue.size > 0) return this.tryHarder()
    const isAtWork = fleet.engines.some(({ load }) => load > 0)
    if (isAtWork || this.tickets.size > 0) {
      this.tickEvery(isAtWork ? TICK_MS : SLOW_TICK_MS)
      if (!this.hasWaitingCaller()) this.ticker?.timer.unref?.()
      return
    }
    clearInterval(this.ticker?.timer)
    this.ticker = undefined
    if (fleet.size === 0) stopMeasuring(this)
  }
}

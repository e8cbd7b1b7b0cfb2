// One helper process as its host sees it: which run has which seat, and what becomes of them when it ends.
import { constants } from 'node:os'
import { type Limits, MIB } from '../../base/limits.js'
import { hostRegion, type Region } from '../../base/region.js'
import type { Addon, HelperEnding, NativeHelper } from '../../core/addon.js'
import type { Catalog } from '../../core/catalog.js'
import { FrameType, HELPER_SEATS, HELPER_SLOTS, isLastOfGate, Stop } from '../../core/frames.js'
import type { Run } from '../../run/run.js'
import {
  type Demand,
  type Engine,
  type Evidence,
  PROGRESS,
  type Report,
  TICK_MS,
} from '../scheduler/engine.js'
import { helperCommand, helperEnvironment } from './launch.js'

/** Then it is replaced, since the V8 of Node 24 keeps a little of every isolate, and aborts in the end. */
const MAX_RUNS = 20_000
/** Counted in ticks, so that a host that was blocked or suspended blames no helper for it. */
const BOOT_TICKS = 5000 / TICK_MS
const SILENCE_TICKS = 750 / TICK_MS
/** An isolate and its thread, before the program has done anything. */
const GUEST_BYTES = 1.5 * MIB
/** V8 keeps the pages of a burst's isolates for later ones, so an idle helper that has grown by this much is replaced. */
const MAX_KEPT_BYTES = 96 * MIB
const BLOATED_IDLE_MS = 1000
/** Of frames that are about the helper itself. */
const NO_SEAT = 0
/** binding/helper/confinement.h */
const REFUSALS = ['files', 'sockets', 'programs', 'signals'] as const

export type Refusal = (typeof REFUSALS)[number]

function longestFrame(limits: Limits): number {
  const { maxArgumentBytes, maxResultBytes, maxImageBytes, maxLogBytes, maxValueBytes } = limits
  // A UTF-16 unit takes up to three bytes.
  return (
    3 *
    (Math.max(MIB, maxLogBytes) + Math.max(maxArgumentBytes, maxResultBytes + maxImageBytes, maxValueBytes))
  )
}

function describeEnding({ signal, exitCode, errorOutput }: HelperEnding): string {
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0]
  const output = errorOutput.trim()
  return `ended with ${name ?? `exit code ${exitCode}`}${output && `: ${output}`}`
}

export class Helper implements Engine {
  state: Engine['state'] = 'booting'
  /** What it has found that it cannot have. */
  refusals: Refusal[] = []
  /** Its latest run is a suspect, and shares it with no other. */
  isReserved = false
  readonly region: Region
  readonly seats = new Map<Run, number>()

  private readonly native: NativeHelper
  private readonly exited: Promise<void>
  /** A seat stays taken, by no run, until its guest is gone. */
  private readonly runs = new Map<number, Run | undefined>()
  private readonly freeSeats: number[] = []
  /** The keys of the catalogs that it has compiled, by slot. */
  private readonly slots: number[] = []
  private nextSlot = 0
  private runsStarted = 0
  private lastPulse = 0
  private silentTicks = 0
  private restingBytes = 0
  private bloatedIdle: ReturnType<typeof setTimeout> | undefined
  private killedFor: string | undefined
  private onExit!: () => void

  /** Throws when the system refuses outright. */
  constructor(
    addon: Addon,
    memoryBytes: number,
    private readonly report: Report,
    region: Region | undefined,
  ) {
    this.native = addon.spawnHelper(
      helperCommand(memoryBytes),
      helperEnvironment(region),
      this.receive,
      this.onEnd,
    )
    // Only now, since the first answer takes as long as the helper does to start.
    this.region = region ?? hostRegion()
    this.exited = new Promise((resolve) => (this.onExit = resolve))
  }

  get load(): number {
    return this.runs.size
  }

  get memoryBytes(): number {
    return this.native.residentBytes()
  }

  get isShortOfSpares(): boolean {
    return this.state === 'open' && this.native.isShortOfSpares()
  }

  weigh(run: Run): number {
    return GUEST_BYTES + this.native.seat(this.seats.get(run)!).megabytes * MIB
  }

  awakeRuns(): Run[] {
    return this.seats.size === 0 ? [] : this.native.awakeSeats().flatMap((seat) => this.runs.get(seat) ?? [])
  }

  hold(run: Run, ms: number): void {
    const seat = this.seats.get(run)
    if (seat !== undefined) this.native.hold(seat, ms)
  }

  start({ run, isSuspect }: Demand): void {
    const { native } = this
    this.isReserved = isSuspect
    clearTimeout(this.bloatedIdle)
    const { limits, program } = run.request
    const seat = this.freeSeats.pop() ?? this.runs.size + 1
    this.runs.set(seat, run)
    this.seats.set(run, seat)
    if (++this.runsStarted >= MAX_RUNS || this.load === HELPER_SEATS - 1) this.state = 'retiring'
    native.start(seat, this.slotOf(run.plan.catalog), run.settings, program, longestFrame(limits))
    native.route(seat, run.core)
    run.attach((type, id, detail, text) => {
      if (this.runs.get(seat) === run) native.send(seat, type, id, detail, text)
    })
  }

  release(run: Run): void {
    const seat = this.seats.get(run)
    if (seat === undefined) return
    this.native.route(NO_SEAT, run.core)
    this.seats.delete(run)
    this.runs.set(seat, undefined)
  }

  end(): Promise<void> {
    this.kill()
    return this.exited
  }

  /** The helper contains its guests by itself. This is for when it has stopped altogether. */
  inspect(): void {
    if (this.state === 'ending') return
    if (this.state === 'booting') {
      if (++this.silentTicks > BOOT_TICKS) this.kill('hung as it started')
      return
    }
    const { lastPulse } = this
    const awake = this.load > 0 ? this.native.awakeSeats().length : 0
    this.lastPulse = this.native.pulse()
    const hasWork = awake > 0 || this.load > this.seats.size
    this.silentTicks = hasWork && this.lastPulse === lastPulse ? this.silentTicks + 1 : 0
    // Its watchdog waits for a core as long as any other thread.
    if (this.silentTicks > SILENCE_TICKS + awake / 4) this.kill('stopped answering')
  }

  /** `fault` says what it did wrong, if it did. */
  private kill(fault = ''): void {
    if (this.state === 'ending') return
    this.killedFor = fault
    this.state = 'ending'
    this.native.kill()
  }

  private lose(run: Run, evidence: Evidence, cause = ''): void {
    this.report({ kind: 'lost', run, evidence, cause })
  }

  private slotOf(catalog: Catalog): number {
    const known = this.slots.indexOf(catalog.key)
    if (known >= 0) return known
    const slot = this.nextSlot++ % HELPER_SLOTS
    this.slots[slot] = catalog.key
    this.native.send(NO_SEAT, FrameType.HELPER_CATALOG, slot, 0, catalog.description)
    return slot
  }

  private readonly receive = (seat: number, type: number, id: number, detail: number, text: string): void => {
    const run = this.runs.get(seat)
    if (type === FrameType.HELPER_READY) {
      if (seat === NO_SEAT) return this.boot(detail)
      if (run) this.release(run)
      this.vacate(seat)
      if (run) this.lose(run, 'memory')
    } else if (isLastOfGate(type)) {
      // Only a suspect keeps its seat until its guest is gone, so that it is not in memory twice.
      if (detail === Stop.MEMORY && this.native.seat(seat).onlySuspected) return
      if (run) this.release(run)
      // Before the run hears of it, so that a run which its outcome leads to finds the seat free.
      if (detail === Stop.NONE) this.vacate(seat)
      run?.receive(type, id, detail, text)
    } else {
      run?.receive(type, id, detail, text)
    }
    this.report(PROGRESS)
  }

  private boot(refusals: number): void {
    if (this.state !== 'booting') return
    this.state = 'open'
    this.restingBytes = this.memoryBytes
    this.silentTicks = 0
    this.refusals = REFUSALS.filter((_, bit) => refusals & (1 << bit))
    this.report({ kind: 'booted' })
  }

  private vacate(seat: number): void {
    if (!this.runs.delete(seat)) return
    this.native.vacate(seat)
    this.freeSeats.push(seat)
    if (this.load > 0) return
    if (this.state === 'retiring') this.kill()
    else if (this.isBloated())
      this.bloatedIdle = setTimeout(() => this.isBloated() && this.kill(), BLOATED_IDLE_MS).unref()
  }

  private isBloated(): boolean {
    return this.memoryBytes > this.restingBytes + MAX_KEPT_BYTES
  }

  private readonly onEnd = (ending: HelperEnding): void => {
    const { killedFor, runsStarted, state } = this
    const cause = `the helper process ${killedFor || describeEnding(ending)}`
    const isUnexplained = killedFor !== '' && ending.culprit === NO_SEAT
    this.state = 'ending'
    for (const [run, seat] of [...this.seats]) {
      const { awake, onlySuspected } = this.native.seat(seat)
      this.release(run)
      if (onlySuspected) this.lose(run, 'memory')
      else if (seat !== ending.culprit) this.lose(run, awake && isUnexplained ? 'was awake' : 'none', cause)
      else run.stop(ending.culpritStop, ending.culpritStop === Stop.ENGINE ? cause : '')
    }
    const hasFailedToBoot = state === 'booting' || (killedFor && runsStarted === 0)
    this.report({ kind: 'gone', bootFailure: hasFailedToBoot ? cause : undefined })
    this.onExit()
  }
}

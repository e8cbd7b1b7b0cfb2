// One helper process as its host sees it: which run has which seat, and what becomes of them when it ends.
import { constants } from 'node:os'
import { type Limits, MIB } from '../../base/limits.js'
import type { Addon, HelperEnding, NativeHelper } from '../../core/addon.js'
import type { Catalog } from '../../core/catalog.js'
import { FrameType, HELPER_SEATS, HELPER_SLOTS, isLastOfGate, Stop } from '../../core/frames.js'
import type { Run } from '../../run/run.js'
import { TICK_MS } from '../scheduler/admission.js'
import { helperCommand, helperEnvironment, hostTimeZone } from './launch.js'

/** Then it is replaced, since the V8 of Node 24 keeps a little of every isolate, and aborts in the end. */
const MAX_RUNS = 20_000
/** Counted in ticks, so that a host that was blocked or suspended blames no helper for it. */
const BOOT_TICKS = 5000 / TICK_MS
const SILENCE_TICKS = 750 / TICK_MS
/** An isolate and its thread, before the program has done anything. */
const GUEST_BYTES = 1.5 * MIB
/** Of frames that are about the helper itself. */
const NO_SEAT = 0
/** binding/helper/confinement.h */
const REFUSALS = ['files', 'sockets', 'programs', 'signals'] as const

export type Refusal = (typeof REFUSALS)[number]

/** What speaks against a run that has lost its helper. */
export type Evidence = 'none' | 'was awake' | 'memory'

export interface HelperEvents {
  onBoot(helper: Helper): void
  /** A guest has spoken or left, so there may be room for another. */
  onProgress(helper: Helper): void
  /** The run has no engine any more, and has not ended. `cause` is for its error, if it cannot go on. */
  onOrphan(run: Run, evidence: Evidence, cause: string): void
  /** The process has ended. `bootFailure` says why, if it never got as far as a run and we did not end it. */
  onGone(helper: Helper, bootFailure: string | undefined): void
}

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

export class Helper {
  /** One that retires takes no more runs, and is killed when its last has ended. */
  state: 'booting' | 'open' | 'retiring' | 'dying' = 'booting'
  /** What it has found that it cannot have. */
  refusals: Refusal[] = []
  readonly timeZone = hostTimeZone()
  readonly exited: Promise<void>
  readonly seats = new Map<Run, number>()

  private readonly native: NativeHelper
  /** A seat stays taken, by no run, until its guest is gone. */
  private readonly runs = new Map<number, Run | undefined>()
  private readonly freeSeats: number[] = []
  /** The keys of the catalogs that it has compiled, by slot. */
  private readonly slots: number[] = []
  private nextSlot = 0
  private runsStarted = 0
  private lastPulse = 0
  private silentTicks = 0
  private killedFor: string | undefined
  private onExit!: () => void

  /** Throws when the system refuses outright. */
  constructor(
    addon: Addon,
    memoryBytes: number,
    private readonly events: HelperEvents,
  ) {
    this.native = addon.spawnHelper(helperCommand(memoryBytes), helperEnvironment(), this.receive, this.end)
    this.exited = new Promise((resolve) => (this.onExit = resolve))
  }

  /** Its runs, and the guests of stopped runs that are still unwinding. */
  get load(): number {
    return this.runs.size
  }

  /** The guests that want a core. */
  get awake(): number {
    return this.load > 0 ? this.native.awakeCount() : 0
  }

  get memoryBytes(): number {
    return this.native.residentBytes()
  }

  weigh(run: Run): number {
    return GUEST_BYTES + this.native.seat(this.seats.get(run)!).megabytes * MIB
  }

  start(run: Run): void {
    const { native } = this
    const { limits, program } = run.request
    const seat = this.freeSeats.pop() ?? this.runs.size + 1
    this.runs.set(seat, run)
    this.seats.set(run, seat)
    if (++this.runsStarted >= MAX_RUNS || this.load === HELPER_SEATS - 1) this.retire()
    native.start(seat, this.slotOf(run.plan.catalog), run.settings, program, longestFrame(limits))
    run.attach((type, id, detail, text) => {
      if (this.runs.get(seat) === run) native.send(seat, type, id, detail, text)
    })
  }

  /** The run has ended, or goes on elsewhere. Its guest has been told to stop. */
  release(run: Run): void {
    const seat = this.seats.get(run)
    if (seat === undefined) return
    this.seats.delete(run)
    this.runs.set(seat, undefined)
  }

  retire(): void {
    if (this.state === 'dying') return
    if (this.load === 0) this.kill()
    else this.state = 'retiring'
  }

  /** Its runs become orphans. `fault` says what it did wrong, if it did. */
  kill(fault?: string): void {
    if (this.state === 'dying') return
    this.killedFor = fault ?? ''
    this.state = 'dying'
    this.native.kill()
  }

  /** The helper contains its guests by itself. This is for when it has stopped altogether. */
  inspect(): void {
    if (this.state === 'dying') return
    if (this.state === 'booting') {
      if (++this.silentTicks > BOOT_TICKS) this.kill('hung as it started')
      return
    }
    const { awake, lastPulse } = this
    this.lastPulse = this.native.pulse()
    const hasWork = awake > 0 || this.load > this.seats.size
    this.silentTicks = hasWork && this.lastPulse === lastPulse ? this.silentTicks + 1 : 0
    // Its watchdog waits for a core as long as any other thread.
    if (this.silentTicks > SILENCE_TICKS + awake / 4) this.kill('stopped answering')
    // A person may take days.
    if (this.state === 'retiring' && [...this.seats.keys()].every((run) => run.asking && run.canMove))
      this.kill()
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
      if (run) this.events.onOrphan(run, 'memory', '')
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
    this.events.onProgress(this)
  }

  private boot(refusals: number): void {
    if (this.state !== 'booting') return
    this.state = 'open'
    this.silentTicks = 0
    this.refusals = REFUSALS.filter((_, bit) => refusals & (1 << bit))
    this.events.onBoot(this)
  }

  private vacate(seat: number): void {
    if (!this.runs.delete(seat)) return
    this.native.vacate(seat)
    this.freeSeats.push(seat)
    if (this.state === 'retiring' && this.load === 0) this.kill()
  }

  private readonly end = (ending: HelperEnding): void => {
    const { killedFor, runsStarted, state } = this
    const cause = `the helper process ${killedFor || describeEnding(ending)}`
    const isUnexplained = killedFor !== '' && ending.culprit === NO_SEAT
    this.state = 'dying'
    for (const [run, seat] of [...this.seats]) {
      const { awake, onlySuspected } = this.native.seat(seat)
      this.release(run)
      if (onlySuspected) this.events.onOrphan(run, 'memory', '')
      else if (seat !== ending.culprit)
        this.events.onOrphan(run, awake && isUnexplained ? 'was awake' : 'none', cause)
      else run.stop(ending.culpritStop, ending.culpritStop === Stop.ENGINE ? cause : '')
    }
    this.events.onGone(this, state === 'booting' || (killedFor && runsStarted === 0) ? cause : undefined)
    this.onExit()
  }
}

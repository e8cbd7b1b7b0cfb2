// Which run goes to which helper, when helpers are started and retired, and where runs go on that lost theirs.
import { availableParallelism } from 'node:os'
import { messageOf } from '../../base/objects.js'
import type { Addon } from '../../core/addon.js'
import { Stop, Wait } from '../../core/frames.js'
import type { Run } from '../../run/run.js'
import { Admission, type Engines } from '../scheduler/admission.js'
import { stopMeasuring } from '../scheduler/metrics.js'
import { hasWarmthToSpare, isWarm, keepWarm, letCool, type WarmPool } from '../scheduler/warmth.js'
import { type Evidence, Helper, type HelperEvents, type Refusal } from './helper.js'
import { hostTimeZone } from './launch.js'

export interface PoolSize {
  maxProcesses: number
  runsPerProcess: number
  maxRuns: number
  /** Of all helpers together, and of one run. */
  budgetBytes: number
  memoryBytes: number
}

const CORES = availableParallelism()
/** More guests that want a core would only make all of them late. Runs that wait for a tool do not count. */
const MAX_AWAKE = Math.max(16, 4 * CORES)
/** From this many runs in each helper, another is worth its memory, and the warming up of its own parser. */
const SPREAD_LOAD = 32
/** After a burst, all helpers but one are retired once they have been idle this long. */
const IDLE_MS = 10_000
const BOOT_RETRY_MS = 100

/**
 * A run that was awake when its helper died of no known cause goes on among its fellow suspects, and if that
 * happens again, alone. So the guilty one costs the innocent one helper, and ends with its third.
 */
const Ward = { OPEN: 0, SUSPECTS: 1, ALONE: 2 } as const
const MAX_WARDS = 16

export class HelperPool implements Engines, HelperEvents, WarmPool {
  readonly kind = 'process'
  readonly admission: Admission
  /** How many times a run has gone on in another helper. */
  moved = 0

  private readonly helpers = new Set<Helper>()
  private readonly homes = new Map<Run, Helper>()
  private readonly orphans = new Set<Run>()
  /** Of runs, and of helpers while they have runs. */
  private readonly wards = new WeakMap<Run | Helper, number>()
  private readonly lastUsed = new WeakMap<Helper, number>()
  private retirement: ReturnType<typeof setTimeout> | undefined
  private nextBootAt = 0
  private isScheduled = false

  constructor(
    private readonly addon: Addon,
    private readonly size: PoolSize,
  ) {
    const runs = Math.min(size.maxRuns, size.maxProcesses * size.runsPerProcess)
    this.admission = new Admission(this, { runs, memoryBytes: size.budgetBytes })
    if (!hasWarmthToSpare()) return
    // It boots while the application sets itself up.
    keepWarm(this)
    this.spawn()
  }

  /** What every helper that has started is refused. */
  get refusals(): Refusal[] {
    const [first, ...others] = [...this.helpers].filter(({ state }) => state === 'open')
    return (
      first?.refusals.filter((refusal) => others.every(({ refusals }) => refusals.includes(refusal))) ?? []
    )
  }

  submit(run: Run): void {
    const timeZone = hostTimeZone()
    for (const helper of this.helpers) if (helper.timeZone !== timeZone) helper.retire()
    keepWarm(this)
    this.admission.submit(run)
  }

  async close(cause: string): Promise<void> {
    const helpers = [...this.helpers]
    letCool(this)
    this.admission.abortAll(cause)
    for (const helper of helpers) helper.kill()
    await Promise.all(helpers.map(({ exited }) => exited))
  }

  coolDown(): void {
    for (const helper of this.helpers) if (helper.load === 0 && this.admission.waiting === 0) helper.kill()
  }

  start(run: Run): boolean {
    this.placeOrphans()
    return this.place(run)
  }

  release(run: Run): void {
    this.homes.get(run)?.release(run)
    this.homes.delete(run)
    this.orphans.delete(run)
  }

  grow(runs: number): void {
    const helpers = [...this.helpers]
    const wantedFor = (ward: number, others = 0): number => {
      const homeless = others + [...this.orphans].filter((run) => this.wardOf(run) === ward).length
      return this.helperFor(ward) ? 0 : Math.ceil(homeless / this.roomIn(ward))
    }
    const freeWards = MAX_WARDS - helpers.filter((helper) => this.wardOf(helper) !== Ward.OPEN).length
    const wanted =
      wantedFor(Ward.OPEN, runs) + Math.min(freeWards, wantedFor(Ward.SUSPECTS) + wantedFor(Ward.ALONE))
    const soonFree = helpers.filter(
      ({ state, seats }) => state === 'booting' || (state === 'open' && seats.size === 0),
    )
    // Starting more at once than there are cores would only delay the first.
    for (let missing = Math.min(wanted, CORES) - soonFree.length; missing > 0; missing--) this.spawn()
  }

  count(): { all: number; booting: number } {
    const states = [...this.helpers].map(({ state }) => state)
    return {
      all: states.filter((state) => state !== 'dying').length,
      booting: states.filter((state) => state === 'booting').length,
    }
  }

  memoryBytes(): number {
    let bytes = 0
    for (const helper of this.helpers) if (helper.state !== 'dying') bytes += helper.memoryBytes
    return bytes
  }

  weigh(run: Run): number {
    return this.homes.get(run)?.weigh(run) ?? 0
  }

  inspect(): void {
    const isOverBudget = this.memoryBytes() > this.size.budgetBytes
    for (const helper of this.helpers) {
      helper.inspect()
      if (isOverBudget && helper.state === 'open' && helper.load === 0) helper.kill()
    }
    this.schedule()
  }

  onBoot(helper: Helper): void {
    this.placeOrphans()
    this.admission.onEngineFree()
    this.onProgress(helper)
  }

  onProgress(helper: Helper): void {
    if (helper.load === 0) this.onIdle(helper)
    if (this.isScheduled || this.admission.waiting + this.orphans.size === 0) return
    this.isScheduled = true
    queueMicrotask(() => this.schedule())
  }

  onOrphan(run: Run, evidence: Evidence, cause: string): void {
    const ward = this.wardOf(run)
    const wasAlone = ward === Ward.ALONE || (evidence === 'memory' && this.size.runsPerProcess === 1)
    this.homes.delete(run)
    if (!run.canMove || (wasAlone && evidence !== 'none'))
      return run.stop(evidence === 'memory' ? Stop.MEMORY : Stop.ENGINE, cause)
    if (evidence !== 'none') this.wards.set(run, evidence === 'memory' ? Ward.ALONE : ward + 1)
    run.detach()
    run.waitsFor(Wait.QUEUE)
    if (!run.ended) this.orphans.add(run)
  }

  onGone(helper: Helper, bootFailure: string | undefined): void {
    this.helpers.delete(helper)
    if (bootFailure !== undefined) this.onFailedBoot(bootFailure)
    this.schedule()
    if (this.helpers.size > 0) return
    // The next run should not have to wait for a boot.
    if (isWarm(this) && bootFailure === undefined) this.spawn()
    else if (this.homes.size + this.orphans.size + this.admission.waiting === 0) stopMeasuring(this.admission)
  }

  private schedule(): void {
    this.isScheduled = false
    this.placeOrphans()
    if (this.orphans.size > 0) this.grow(0)
    this.admission.schedule()
  }

  private wardOf(subject: Run | Helper): number {
    return this.wards.get(subject) ?? Ward.OPEN
  }

  private isSaturated(): boolean {
    let [load, awake] = [0, 0]
    for (const helper of this.helpers) load += helper.load
    if (load >= MAX_AWAKE) for (const helper of this.helpers) awake += helper.awake
    // With one run in each, the user has said how many there may be.
    return awake >= MAX_AWAKE && this.size.runsPerProcess > 1
  }

  private placeOrphans(): void {
    for (const run of this.orphans) {
      if (this.place(run)) {
        this.orphans.delete(run)
        this.moved++
      } else if (this.isSaturated()) {
        return
      }
    }
  }

  private roomIn(ward: number): number {
    return ward === Ward.ALONE ? 1 : this.size.runsPerProcess
  }

  private helperFor(ward: number): Helper | undefined {
    // Suspects keep together. Others fill the first helper first, so that the rest can be retired after a burst.
    const crowding = ({ load }: Helper): number => (ward === Ward.OPEN ? Math.max(load, SPREAD_LOAD) : -load)
    let best: Helper | undefined
    for (const helper of this.helpers) {
      const fits = helper.load === 0 || (helper.load < this.roomIn(ward) && this.wardOf(helper) === ward)
      if (helper.state === 'open' && fits && (!best || crowding(helper) < crowding(best))) best = helper
    }
    return best
  }

  private place(run: Run): boolean {
    const ward = this.wardOf(run)
    const best = this.isSaturated() ? undefined : this.helperFor(ward)
    if (!best) return false
    this.wards.set(best, ward)
    this.homes.set(run, best)
    best.start(run)
    if (best.load > SPREAD_LOAD && this.helpers.size < this.size.maxProcesses && this.count().booting === 0)
      this.spawn()
    return true
  }

  private spawn(): void {
    if (performance.now() < this.nextBootAt) return
    try {
      this.helpers.add(new Helper(this.addon, this.size.memoryBytes, this))
    } catch (thrown) {
      this.onFailedBoot(`the helper process could not be started: ${messageOf(thrown)}`)
    }
  }

  private onFailedBoot(cause: string): void {
    this.nextBootAt = performance.now() + BOOT_RETRY_MS
    if (this.admission.onFailedBoot(cause)) for (const run of [...this.orphans]) run.stop(Stop.ENGINE, cause)
  }

  private onIdle(helper: Helper): void {
    const isSurplus = this.wardOf(helper) !== Ward.OPEN && this.orphans.size === 0 && this.count().all > 1
    if (isSurplus) return helper.kill()
    this.wards.delete(helper)
    this.lastUsed.set(helper, performance.now())
    if (!isWarm(this)) this.coolDown()
    else if (this.helpers.size > 1) this.retirement ??= setTimeout(() => this.retireIdle(), IDLE_MS).unref()
  }

  private retireIdle(): void {
    this.retirement = undefined
    for (const helper of [...this.helpers].reverse()) {
      const isIdle = helper.state === 'open' && helper.load === 0
      const idleMs = performance.now() - this.lastUsed.get(helper)!
      if (isIdle && idleMs >= IDLE_MS / 2 && this.count().all > 1) helper.kill()
    }
    if (this.count().all > 1) this.retirement = setTimeout(() => this.retireIdle(), IDLE_MS).unref()
  }
}

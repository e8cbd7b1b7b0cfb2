// A transport's engines: when they are started, and how long they are kept without work.
import { messageOf } from '../../base/objects.js'
import type { Region } from '../../base/region.js'
import type { Demand, Engine, News, Placement, Report } from './engine.js'

/** An application that makes a transport for each request, and closes none, would gather engines without end. */
const MAX_WARM_FLEETS = 16
const BOOT_RETRY_MS = 100

/** The most recently used is last. */
const warmFleets = new Set<{ coolDown(): void }>()

export class Fleet<Kind extends Engine> {
  /** Oldest first. */
  readonly engines: Kind[] = []
  /** In a row, while no engine worked. */
  failedBoots = 0
  hasEverBooted = false
  /** Runs wait for an engine, so none is surplus. */
  isWanted = false
  private readonly lastUsedMs = new WeakMap<Engine, number>()
  private nextBootMs = 0
  private trimming: ReturnType<typeof setTimeout> | undefined

  constructor(
    private readonly placement: Placement<Kind>,
    private readonly report: Report,
  ) {}

  get size(): number {
    return this.engines.filter(({ state }) => state !== 'ending').length
  }

  get booting(): number {
    return this.engines.filter(({ state }) => state === 'booting').length
  }

  get memoryBytes(): number {
    let bytes = 0
    for (const engine of this.engines) if (engine.state !== 'ending') bytes += engine.memoryBytes
    return bytes
  }

  /** Starts an engine ahead of the first run, unless many other transports keep one. */
  warmUp(): void {
    if (warmFleets.size >= MAX_WARM_FLEETS) return
    this.keepWarm()
    this.add()
  }

  /** It is in use. The fleet that has not been for longest may be cooled down. */
  keepWarm(): void {
    warmFleets.delete(this)
    warmFleets.add(this)
    if (warmFleets.size > MAX_WARM_FLEETS) warmFleets.values().next().value!.coolDown()
  }

  /** Ends the engines that have no run, and keeps none from now on. */
  coolDown(): void {
    warmFleets.delete(this)
    this.trim()
  }

  choose(demand: Demand, isBesideFlood: boolean): Kind | undefined {
    const engine = this.placement.choose(this.engines, demand, isBesideFlood)
    if (engine) this.lastUsedMs.set(engine, performance.now())
    return engine
  }

  grow(refused: readonly Demand[]): void {
    for (const region of this.placement.missing(this.engines, refused)) this.add(region)
  }

  /** Ends the engines that have been idle for long enough, or all idle ones when memory is short. */
  trim(isShortOfMemory = false): void {
    const nowMs = performance.now()
    const keepsNone = isShortOfMemory || (!warmFleets.has(this) && !this.isWanted)
    for (const engine of this.engines.toReversed()) {
      if (engine.load > 0 || engine.state === 'booting') this.lastUsedMs.set(engine, nowMs)
      const keptMs = this.size > 1 ? this.placement.idleMs : this.placement.lastIdleMs
      const isSurplus = keepsNone || nowMs - this.lastUsedMs.get(engine)! >= keptMs
      if (engine.load === 0 && isSurplus) void engine.end()
    }
    const kept = warmFleets.has(this) && this.placement.lastIdleMs === Infinity ? 1 : 0
    if (this.trimming || this.size <= kept) return
    this.trimming = setTimeout(() => {
      this.trimming = undefined
      this.trim()
    }, this.placement.idleMs / 2)
    // In a browser it is a number, and none keeps anything alive.
    this.trimming.unref?.()
  }

  async close(): Promise<void> {
    warmFleets.delete(this)
    await Promise.all([...this.engines].map((engine) => engine.end()))
  }

  private add(region?: Region): void {
    if (performance.now() < this.nextBootMs) return
    try {
      const engine: Kind = this.placement.create((news) => this.hear(engine, news), region)
      this.engines.push(engine)
      this.lastUsedMs.set(engine, performance.now())
    } catch (thrown) {
      this.noteFailedBoot()
      this.report({ kind: 'gone', bootFailure: messageOf(thrown) })
    }
  }

  private hear(engine: Kind, news: News): void {
    if (news.kind === 'booted') [this.failedBoots, this.hasEverBooted] = [0, true]
    if (news.kind === 'gone') {
      this.engines.splice(this.engines.indexOf(engine), 1)
      const wasIdle = performance.now() - this.lastUsedMs.get(engine)! >= this.placement.lastIdleMs
      if (news.bootFailure !== undefined) this.noteFailedBoot()
      // The next run should not have to wait for a boot.
      else if (this.engines.length === 0 && warmFleets.has(this) && !wasIdle) this.add()
    }
    this.report(news)
  }

  private noteFailedBoot(): void {
    this.nextBootMs = performance.now() + BOOT_RETRY_MS
    if (this.size === this.booting) this.failedBoots++
  }
}

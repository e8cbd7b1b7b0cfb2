// The host's end of one QuickJS worker.
import { MIB } from '../../base/limits.js'
import { hostRegion } from '../../base/region.js'
import type { Catalog } from '../../core/catalog.js'
import { isLastOfGate, Stop } from '../../core/frames.js'
import type { EngineOptions, FromWorker, RunMessage } from '../../realms/quickjs-worker/messages.js'
import { newSeatMemory, Seat } from '../../realms/quickjs-worker/seat.js'
import type { Run } from '../../run/run.js'
import { type Demand, type Engine, PROGRESS, type Report } from '../scheduler/engine.js'
import { loadAssets } from './assets.js'
import { startThread, type Thread } from './thread.js'

const MAX_CATALOGS = 16
const UNWIND_MS = 150
/** A worker with its engine, before a program has done anything. */
const RESTING_BYTES = 20 * MIB
/** A worker's memories cannot shrink, so it is not kept after a run that took more than this. */
const MAX_KEPT_BYTES = 32 * MIB

export class WorkerHandle implements Engine {
  state: Engine['state'] = 'booting'
  load: 0 | 1 = 0
  memoryBytes = RESTING_BYTES
  private run: Run | undefined
  private thread: Thread | undefined
  private readonly region = hostRegion()
  private readonly seatMemory = newSeatMemory()
  private readonly seat = this.seatMemory && new Seat(this.seatMemory)
  /** The keys of the catalogs that it has compiled, least recently used first. */
  private readonly catalogs = new Set<number>()
  private unwinding: ReturnType<typeof setTimeout> | undefined

  constructor(
    options: EngineOptions,
    private readonly report: Report,
  ) {
    this.boot(options).catch((error: Error) => this.fail(error.message))
  }

  start({ run, region }: Demand): void {
    const { thread } = this
    if (!thread) return
    this.load = 1
    this.run = run
    thread.keepAlive(true)
    if (this.seat) this.seat.isAwake = true
    this.seat?.hold(0)
    thread.post({
      kind: 'run',
      program: run.request.program,
      settings: run.settings,
      // A worker does not hear of a change of `process.env.TZ`.
      region: region === this.region && region === hostRegion() ? undefined : region,
      ...this.introduce(run.plan.catalog),
    })
    run.attach((...frame) => thread.post(frame))
  }

  /** Whether it will be free in a moment. */
  get isUnwinding(): boolean {
    return this.load === 1 && !this.run
  }

  awakeRuns(): Run[] {
    return this.run && this.seat?.isAwake ? [this.run] : []
  }

  hold(_: Run, ms: number): void {
    this.seat?.hold(ms)
  }

  weigh(): number {
    return this.memoryBytes
  }

  /** A program that is computing reads no STOP, so only ending the worker stops it. */
  release(run: Run): void {
    if (this.run !== run) return
    this.run = undefined
    this.unwinding = setTimeout(() => void this.end(), UNWIND_MS)
  }

  /** Whoever ends a busy worker also ends its run. */
  async end(bootFailure?: string): Promise<void> {
    if (this.state === 'ending') return
    this.state = 'ending'
    clearTimeout(this.unwinding)
    this.run = undefined
    const ended = this.thread?.terminate()
    this.report({ kind: 'gone', bootFailure })
    await ended
  }

  private async boot(options: EngineOptions): Promise<void> {
    const { source, modules, scripts } = await loadAssets()
    if (this.state === 'ending') return
    this.thread = startThread(source, options.maxStackSizeBytes, (message) => this.receive(message))
    const fixedThreadStack = this.thread.fixedStack
    this.thread.post({
      kind: 'boot',
      modules,
      scripts,
      options,
      fixedThreadStack,
      seatMemory: this.seatMemory,
    })
  }

  private receive(message: FromWorker): void {
    if (this.state === 'ending') return
    if (Array.isArray(message)) {
      const { run } = this
      this.seat?.noteRead(message[3])
      // Freed first, so that a run which the outcome leads to finds this worker.
      if (isLastOfGate(message[0])) this.free()
      run?.receive(...message)
    } else if (message.kind === 'ready') this.open()
    else if (message.kind === 'grown') this.memoryBytes = RESTING_BYTES + message.bytes
    else this.fail(message.cause)
  }

  private open(): void {
    this.state = 'open'
    this.report({ kind: 'booted' })
  }

  private free(): void {
    clearTimeout(this.unwinding)
    if (this.memoryBytes > RESTING_BYTES + MAX_KEPT_BYTES) return void this.end()
    this.load = 0
    this.run = undefined
    this.thread?.keepAlive(false)
    this.report(PROGRESS)
  }

  private fail(cause: string): void {
    const { run } = this
    void this.end(this.state === 'booting' ? `a QuickJS worker could not start: ${cause}` : undefined)
    run?.stop(Stop.ENGINE, `the QuickJS worker broke down: ${cause}`)
  }

  private introduce({
    key,
    description,
  }: Catalog): Pick<RunMessage, 'catalogKey' | 'description' | 'forget'> {
    const known = this.catalogs.delete(key)
    this.catalogs.add(key)
    if (known) return { catalogKey: key }
    const [forget] = this.catalogs.size > MAX_CATALOGS ? this.catalogs : []
    if (forget !== undefined) this.catalogs.delete(forget)
    return { catalogKey: key, description, forget }
  }
}

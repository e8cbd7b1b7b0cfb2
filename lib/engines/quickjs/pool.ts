// Gives each run a worker of its own, so that a busy or killed program affects no other.
import type { EngineOptions } from '../../realms/quickjs-worker/messages.js'
import type { Run } from '../../run/run.js'
import { Admission, type Capacity, type Engines } from '../scheduler/admission.js'
import { stopMeasuring } from '../scheduler/metrics.js'
import { isWarm, keepWarm, letCool, type WarmPool } from '../scheduler/warmth.js'
import { WorkerHandle, type WorkerOwner } from './worker-handle.js'

/** Short runs are served sooner by the first workers than by many that compete to boot. */
const MAX_BOOTING = 3
/** After this long without a run, a worker is ended, unless it is the only free one. */
const IDLE_MS = 5_000
const LAST_IDLE_MS = 60_000

export class WorkerPool implements Engines, WorkerOwner, WarmPool {
  readonly kind = 'quickjs'
  readonly admission: Admission
  private readonly workers = new Set<WorkerHandle>()
  /** The most recently used comes last. */
  private idle: { worker: WorkerHandle; since: number }[] = []
  private idleTimer: ReturnType<typeof setTimeout> | undefined

  constructor(
    private readonly options: EngineOptions,
    capacity: Capacity,
  ) {
    this.admission = new Admission(this, capacity)
  }

  submit(run: Run): void {
    keepWarm(this)
    this.admission.submit(run)
  }

  /** Ends every run, with `cause`, and every worker. */
  async close(cause: string): Promise<void> {
    const ended = [...this.workers].map((worker) => this.dismiss(worker))
    letCool(this)
    this.admission.abortAll(cause)
    await Promise.all(ended)
  }

  coolDown(): void {
    if (this.admission.waiting === 0) for (const { worker } of this.idle) void this.dismiss(worker)
  }

  start(run: Run): boolean {
    const free = this.idle.pop()
    free?.worker.start(run)
    return free !== undefined
  }

  release(run: Run): void {
    this.workerOf(run)?.release()
  }

  grow(runs: number): void {
    for (let missing = Math.min(runs, MAX_BOOTING) - this.count().booting; missing > 0; missing--)
      this.addWorker()
  }

  count(): { all: number; booting: number } {
    return {
      all: this.workers.size,
      booting: [...this.workers].filter(({ state }) => state === 'booting').length,
    }
  }

  memoryBytes(): number {
    let bytes = 0
    for (const worker of this.workers) bytes += worker.memoryBytes
    return bytes
  }

  weigh(run: Run): number {
    return this.workerOf(run)?.memoryBytes ?? 0
  }

  onFree(worker: WorkerHandle): void {
    this.idle.push({ worker, since: performance.now() })
    this.admission.onEngineFree()
    if (!isWarm(this)) this.coolDown()
    else if (!this.idleTimer) this.trimIdleLater()
  }

  onGone(worker: WorkerHandle, bootFailure?: string): void {
    if (!this.forget(worker)) return
    // Admission tries again at its next tick.
    if (bootFailure !== undefined)
      return void this.admission.onFailedBoot(`a QuickJS worker could not start: ${bootFailure}`)
    // The next run should not have to wait for a boot.
    if (this.workers.size === 0 && isWarm(this)) this.addWorker()
    this.admission.schedule()
  }

  private workerOf(run: Run): WorkerHandle | undefined {
    return [...this.workers].find((worker) => worker.run === run)
  }

  private addWorker(): void {
    this.workers.add(new WorkerHandle(this.options, this))
  }

  private forget(worker: WorkerHandle): boolean {
    this.idle = this.idle.filter((entry) => entry.worker !== worker)
    return this.workers.delete(worker)
  }

  /** Ends a worker, which is not replaced. */
  private dismiss(worker: WorkerHandle): Promise<void> {
    this.forget(worker)
    if (this.workers.size === 0) stopMeasuring(this.admission)
    return worker.end()
  }

  private trimIdleLater(): void {
    this.idleTimer = setTimeout(() => {
      const expired = this.idle.filter(
        ({ since }, place) =>
          performance.now() - since >= (place < this.idle.length - 1 ? IDLE_MS : LAST_IDLE_MS),
      )
      for (const { worker } of expired) void this.dismiss(worker)
      this.idleTimer = undefined
      if (this.idle.length > 0) this.trimIdleLater()
    }, IDLE_MS)
    // In a browser it is a number, and none keeps anything alive.
    this.idleTimer.unref?.()
  }
}

// Gives each run a worker of its own, so that a busy or killed program affects no other.
import { Stop } from '../../core/frames.js'
import type { EngineOptions } from '../../realms/quickjs-worker/messages.js'
import { WorkerHandle, type WorkerOwner } from './worker-handle.js'
import type { Run } from '../../run/run.js'

/** Runs that await approval do not count towards either. */
export interface PoolSize {
  /** Up to here, a run that finds no free worker has one started. */
  usual: number
  /**
   * Up to here, one is added whenever none has come free for `STALL_MS`. They may all be waiting for tools that
   * themselves run code mode, which nothing in a browser could tell us.
   */
  most: number
}

const STALL_MS = 100
/** Short runs are served sooner by the first workers than by many that compete to boot. */
const MAX_BOOTING = 3
/** After this long without a run, a worker is ended, unless it is the only free one. */
const IDLE_MS = 5_000
const LAST_IDLE_MS = 60_000

type Timer = ReturnType<typeof setTimeout>

export class WorkerPool implements WorkerOwner {
  private readonly workers = new Set<WorkerHandle>()
  /** The most recently used comes last. */
  private idle: { worker: WorkerHandle; since: number }[] = []
  private readonly waiting: Run[] = []
  private stallTimer: Timer | undefined
  private idleTimer: Timer | undefined

  constructor(
    private readonly options: EngineOptions,
    private readonly size: PoolSize,
  ) {}

  submit(run: Run): void {
    run.onAskingChange = () => this.dispatch()
    run.onEnd = () => {
      const place = this.waiting.indexOf(run)
      if (place >= 0) this.waiting.splice(place, 1)
      for (const worker of this.workers) if (worker.run === run) worker.release()
    }
    this.waiting.push(run)
    this.dispatch()
  }

  /** Ends every run, with `cause`, and every worker. */
  async close(cause: string): Promise<void> {
    const workers = [...this.workers]
    const runs = [...workers.map(({ run }) => run), ...this.waiting.splice(0)]
    this.workers.clear()
    this.idle = []
    clearTimeout(this.idleTimer)
    this.idleTimer = undefined
    const ended = workers.map((worker) => worker.end())
    for (const run of runs) run?.stop(Stop.ABORT, cause)
    await Promise.all(ended)
  }

  onFree(worker: WorkerHandle): void {
    this.idle.push({ worker, since: performance.now() })
    this.noteProgress()
    this.dispatch()
    if (!this.idleTimer) this.trimIdleLater()
  }

  onGone(worker: WorkerHandle, bootFailure?: string): void {
    if (!this.workers.delete(worker)) return
    if (bootFailure !== undefined) return this.failWaiting(bootFailure)
    this.idle = this.idle.filter((entry) => entry.worker !== worker)
    this.noteProgress()
    // The next run should not have to wait for a boot.
    if (this.workers.size === 0) this.addWorker()
    this.dispatch()
  }

  private dispatch(): void {
    while (this.idle.length > 0 && this.waiting.length > 0) {
      // A nested run is newer than the runs that wait for it, so a full pool serves the newest first.
      const run = this.count(isCounted) >= this.size.usual ? this.waiting.pop() : this.waiting.shift()
      if (run) this.idle.pop()?.worker.start(run)
    }
    while (this.needsWorker() && this.count(isCounted) < this.size.usual) this.addWorker()
    if (this.waiting.length > 0) this.stallTimer ??= background(() => this.onStall(), STALL_MS)
  }

  private needsWorker(): boolean {
    return this.waiting.length > 0 && this.count(isBooting) < Math.min(this.waiting.length, MAX_BOOTING)
  }

  private onStall(): void {
    this.stallTimer = undefined
    if (this.needsWorker() && this.count(isBooting) === 0 && this.count(isCounted) < this.size.most)
      this.addWorker()
    this.dispatch()
  }

  private noteProgress(): void {
    clearTimeout(this.stallTimer)
    this.stallTimer = undefined
  }

  private addWorker(): void {
    this.workers.add(new WorkerHandle(this.options, this))
  }

  /** With a worker that did boot, the waiting runs still have a chance. */
  private failWaiting(cause: string): void {
    if (this.count(isBooting) < this.workers.size) return
    for (const run of this.waiting.splice(0))
      run.stop(Stop.ENGINE, `a QuickJS worker could not start: ${cause}`)
  }

  private trimIdleLater(): void {
    this.idleTimer = background(() => {
      const expired = this.idle.filter(
        ({ since }, place) =>
          performance.now() - since >= (place < this.idle.length - 1 ? IDLE_MS : LAST_IDLE_MS),
      )
      this.idle = this.idle.filter((entry) => !expired.includes(entry))
      for (const { worker } of expired) {
        this.workers.delete(worker)
        void worker.end()
      }
      this.idleTimer = undefined
      if (this.idle.length > 0) this.trimIdleLater()
    }, IDLE_MS)
  }

  private count(matches: (worker: WorkerHandle) => boolean): number {
    let count = 0
    for (const worker of this.workers) if (matches(worker)) count++
    return count
  }
}

const isBooting = (worker: WorkerHandle): boolean => worker.state === 'booting'
const isCounted = (worker: WorkerHandle): boolean => !worker.run?.asking

/** A timer that does not keep the process alive. In a browser it is a number, and none does. */
function background(callback: () => void, delayMs: number): Timer {
  const timer = setTimeout(callback, delayMs)
  timer.unref?.()
  return timer
}

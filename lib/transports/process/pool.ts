// Which run gets which helper, and when helpers are started and retired.
import { availableParallelism } from 'node:os'
import type { Addon } from '../../core/addon.js'
import { Stop } from '../../core/frames.js'
import { Helper, type HelperEvents } from './helper.js'
import type { Run } from '../../run/run.js'

/** A helper can touch about 20 MB in this time. */
const WATCH_MS = 10
/** After a burst, all helpers but one are retired once they have been idle this long. */
const IDLE_MS = 10_000
/** Nested runs do not count towards the cap, so this keeps one program from starting a process for every call. */
const MAX_NESTED_RUNS = 8
/** An application that makes a transport for each request, and closes none, would gather helpers without end. */
const MAX_WARM_POOLS = 16

/** The most recently used is last. */
const warmPools = new Set<HelperPool>()

interface Ticket {
  run: Run
  /** The run whose tool has started this one. */
  outer: Run | undefined
}

export class HelperPool implements HelperEvents {
  private readonly helpers = new Set<Helper>()
  /** The most recently used is last. */
  private readonly idle = new Map<Helper, number>()
  private readonly waiting = new Set<Ticket>()
  private readonly running = new Set<Ticket>()
  private nestedWaiting = 0
  private watch: ReturnType<typeof setInterval> | undefined
  private retirement: ReturnType<typeof setTimeout> | undefined
  private keepsWarm = false

  constructor(
    private readonly addon: Addon,
    private readonly memoryBytes: number,
    private readonly maxProcesses: number,
  ) {}

  submit(run: Run): void {
    const ticket = { run, outer: run.parent?.ended === false ? run.parent : undefined }
    run.onAskingChange = () => this.schedule()
    run.onEnd = () => {
      this.running.delete(ticket)
      for (const helper of this.helpers) if (helper.run === run) helper.release()
      this.dequeue(ticket)
      if (this.waiting.size > 0) queueMicrotask(() => this.schedule())
    }
    this.waiting.add(ticket)
    if (ticket.outer) this.nestedWaiting++
    this.keepsWarm = true
    this.watch ??= setInterval(() => this.checkMemory(), WATCH_MS)
    this.watch.ref()
    void run.outcome.then(() => {
      if (this.waiting.size + this.running.size === 0) this.watch?.unref()
    })
    this.schedule()
  }

  async close(cause: string): Promise<void> {
    this.keepsWarm = false
    warmPools.delete(this)
    const tickets = [...this.waiting, ...this.running]
    const helpers = [...this.helpers]
    this.waiting.clear()
    this.nestedWaiting = 0
    for (const helper of helpers) helper.kill()
    for (const { run } of tickets) run.stop(Stop.ABORT, cause)
    await Promise.all(helpers.map((helper) => helper.awaitExit()))
  }

  onFree(helper: Helper): void {
    this.idle.set(helper, performance.now())
    this.schedule()
    if (this.idle.size > 1) this.retirement ??= setTimeout(() => this.retire(), IDLE_MS).unref()
    warmPools.delete(this)
    warmPools.add(this)
    if (warmPools.size > MAX_WARM_POOLS) warmPools.values().next().value?.coolDown()
  }

  onGone(helper: Helper, cause: string | undefined): void {
    this.helpers.delete(helper)
    this.idle.delete(helper)
    if (helper.starting && cause !== undefined) this.failOneRun(cause)
    // Later, so that the answer of the run which cost us this helper does not wait for a spawn.
    setImmediate(() => {
      this.schedule()
      if (this.keepsWarm && !helper.starting && this.helpers.size === 0) this.spawn()
    })
  }

  private dequeue(ticket: Ticket): void {
    if (this.waiting.delete(ticket) && ticket.outer) this.nestedWaiting--
  }

  /** The waiting runs that may start now, at most `most`. */
  private admissible(most: number): Ticket[] {
    let room = this.maxProcesses
    for (const { run, outer } of this.running) if (!outer && !run.asking) room--
    const admitted: Ticket[] = []
    for (const ticket of this.waiting) {
      if (admitted.length >= most || (room <= 0 && this.nestedWaiting === 0)) break
      const { outer } = ticket
      const siblings = outer
        ? [...this.running, ...admitted].filter((other) => other.outer === outer).length
        : 0
      if (outer ? siblings < MAX_NESTED_RUNS : room-- > 0) admitted.push(ticket)
    }
    return admitted
  }

  private schedule(): void {
    if (this.waiting.size === 0) return
    let needed = 0
    // Starting more at once than there are cores would only delay the first.
    for (const ticket of this.admissible(this.idle.size + availableParallelism())) {
      const helper = [...this.idle.keys()].pop()
      if (helper) this.start(ticket, helper)
      else needed++
    }
    if (needed === 0) return
    for (const helper of this.helpers) if (!helper.run) needed--
    while (needed-- > 0) this.spawn()
  }

  private start(ticket: Ticket, helper: Helper): void {
    this.idle.delete(helper)
    this.dequeue(ticket)
    this.running.add(ticket)
    helper.start(ticket.run)
  }

  private spawn(): void {
    try {
      this.helpers.add(new Helper(this.addon, this.memoryBytes, this))
    } catch (thrown) {
      this.failOneRun(`could not be started: ${(thrown as Error).message}`)
    }
  }

  /** Each failed start costs one run its answer, so a helper that can never start is not retried for ever. */
  private failOneRun(cause: string): void {
    const [first] = this.waiting
    first?.run.stop(Stop.ENGINE, `the helper process ${cause}`)
  }

  private checkMemory(): void {
    for (const helper of this.helpers) helper.checkMemory()
    if (this.waiting.size + this.running.size > 0) return
    clearInterval(this.watch)
    this.watch = undefined
  }

  private coolDown(): void {
    this.keepsWarm = false
    warmPools.delete(this)
    for (const helper of this.idle.keys()) helper.kill()
  }

  private retire(): void {
    this.retirement = undefined
    for (const [helper, since] of this.idle) {
      if (this.idle.size > 1 && performance.now() - since >= IDLE_MS / 2) helper.kill()
    }
    if (this.idle.size > 1) this.retirement = setTimeout(() => this.retire(), IDLE_MS).unref()
  }
}

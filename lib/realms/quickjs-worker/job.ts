// One run in a worker: the loop between the core and the guest.
import { MAX_TIMER_MS } from '../../base/limits.js'
import type { CompiledCatalog, Core, CoreRun } from '../../core/core.js'
import { type FrameSink, FrameType, Stop } from '../../core/frames.js'
import { matchPattern } from '../../core/patterns.js'
import type { Prepare } from '../prepare/contract.js'
import type { QuickJsGuest, RunPort } from './guest.js'
import { MemoryExhausted } from './machine.js'

export interface KnownCatalog {
  compiled: CompiledCatalog
  names: ReadonlySet<string>
}

export interface Engine {
  core: Core
  guest: QuickJsGuest
  prepare: Prepare
}

/** Thrown through QuickJS's frames once the run has its outcome. */
class RunEnded extends Error {}

/** A chain of due timers gives way after this long, so that replies can arrive. */
const MAX_TURN_MS = 4

const isThreadStackOverflow = (error: unknown): boolean =>
  error instanceof Error && /call stack size|too much recursion/i.test(error.message)

export class Job implements RunPort {
  private readonly run: CoreRun
  private ended = false
  private timer: ReturnType<typeof setTimeout> | undefined
  private repliesSeen = 0
  /** A thread has no portable CPU clock, so the time spent in turns stands in for it. */
  private busyMs = 0
  private turnStart = 0

  /** `onFinished` is called when nothing of the run is left on the stack. */
  constructor(
    private readonly engine: Engine,
    private readonly catalog: KnownCatalog,
    settings: Float64Array,
    toHost: FrameSink,
    private readonly onFinished: () => void,
  ) {
    const emit: FrameSink = (type, id, detail, text) => {
      if (type === FrameType.DONE) this.ended = true
      toHost(type, id, detail, text)
    }
    this.run = engine.core.openRun(catalog.compiled, settings, emit, matchPattern)
  }

  start(program: string): void {
    this.turn(() => this.engine.guest.start(this, this.engine.prepare(program, 'quickjs')))
  }

  readonly fromHost: FrameSink = (type, id, detail, text) => {
    this.run.feed(type, id, detail, text)
    this.turn()
  }

  call(id: number, name: string, argumentsJson: string): void {
    this.send(FrameType.GUEST_CALL, `${name}\n${argumentsJson}`, id)
  }

  log(entry: string): boolean {
    this.send(FrameType.GUEST_LOG, entry)
    return this.run.textCap(FrameType.GUEST_LOG) > 0
  }

  warn(warning: string): void {
    this.send(FrameType.GUEST_WARN, warning)
  }

  succeed(resultJson: string): void {
    this.send(FrameType.GUEST_RESULT, resultJson)
  }

  fail(failureJson: string): void {
    this.send(FrameType.GUEST_ERROR, failureJson)
  }

  stop(reason: number, cause: string): void {
    this.send(FrameType.STOP, cause, 0, reason)
  }

  hasTool(name: string): boolean {
    return this.catalog.names.has(name)
  }

  toolNames(): string[] {
    return [...this.catalog.names]
  }

  /** Returns the milliseconds until the next deadline. */
  poll(): number {
    const waitMs = this.run.check(this.busyMs + performance.now() - this.turnStart)
    if (this.ended) throw new RunEnded()
    return waitMs
  }

  private send(type: number, text: string, id = 0, detail = 0): void {
    this.run.feed(type, id, detail, text)
    if (this.ended) throw new RunEnded()
  }

  /** Runs the program until it has to wait. */
  private turn(first?: () => void): void {
    clearTimeout(this.timer)
    this.turnStart = performance.now()
    try {
      this.poll()
      first?.()
      const waitMs = Math.min(this.advance(), this.poll(), MAX_TIMER_MS)
      this.timer = setTimeout(() => this.turn(), Math.ceil(waitMs))
      this.busyMs += performance.now() - this.turnStart
    } catch (error) {
      if (!this.ended) this.endWith(error)
      this.run.free()
      this.onFinished()
    }
  }

  private advance(): number {
    const { guest } = this.engine
    for (;;) {
      guest.settle()
      const waitMs = guest.idle()
      if (waitMs === 0) guest.settle()
      if (!this.deliverReply() && (waitMs > 0 || performance.now() - this.turnStart > MAX_TURN_MS))
        return waitMs
      this.poll()
    }
  }

  private deliverReply(): boolean {
    // After an error reply, queued calls wait until the program has had its chance to fail.
    this.send(FrameType.GUEST_IDLE, '', this.repliesSeen)
    const reply = this.run.nextReply()
    if (!reply || this.ended) return false
    this.repliesSeen++
    this.engine.guest.reply(reply.id, reply.type === FrameType.REPLY_RESULT, reply.text)
    return true
  }

  private endWith(error: unknown): void {
    if (error instanceof MemoryExhausted) {
      this.run.feed(FrameType.STOP, 0, Stop.MEMORY, '')
    } else if (isThreadStackOverflow(error)) {
      const failure = {
        name: 'RangeError',
        message: 'stack overflow',
      }
      this.run.feed(FrameType.GUEST_ERROR, 0, 0, JSON.stringify(failure))
    } else {
      this.run.feed(FrameType.STOP, 0, Stop.ENGINE, `QuickJS stopped with ${String(error)}`)
    }
  }
}

// One run in a worker: its gate and its guest.
import type { CompiledCatalog, Core, CoreGate } from '../../core/core.js'
import { type Frame, type FrameSink, FrameType, isLastOfGate, Stop } from '../../core/frames.js'
import { matchPattern } from '../../core/patterns.js'
import type { Prepare } from '../prepare/contract.js'
import type { QuickJsGuest, RunPort } from './guest.js'
import { MemoryExhausted } from './machine.js'
import type { Seat } from './seat.js'

export interface KnownCatalog {
  compiled: CompiledCatalog
  names: ReadonlySet<string>
}

export interface Engine {
  core: Core
  guest: QuickJsGuest
  prepare: Prepare
  seat: Seat | undefined
}

const MAX_WORD = 0xffffffff

/** Thrown through QuickJS's frames once the run has its outcome. */
class RunEnded extends Error {}

const isThreadStackOverflow = (error: unknown): boolean =>
  error instanceof Error && /call stack size|too much recursion/i.test(error.message)

export class Job implements RunPort {
  private readonly gate: CoreGate
  private ended = false
  /** A thread has no portable CPU clock, so the time spent at work stands in for it. */
  private busyMs = 0
  private workStart = 0

  /** `onFinished` is called when nothing of the run is left on the stack. */
  constructor(
    private readonly engine: Engine,
    private readonly catalog: KnownCatalog,
    settings: Float64Array,
    toHost: FrameSink,
    private readonly onFinished: () => void,
  ) {
    const emit: FrameSink = (type, id, detail, text) => {
      if (isLastOfGate(type)) this.ended = true
      toHost(type, id, detail, text)
    }
    this.gate = engine.core.openGate(catalog.compiled, settings, emit, matchPattern)
  }

  start(program: string): void {
    this.work(() => this.engine.guest.load(this, this.engine.prepare(program, 'quickjs')))
  }

  readonly fromHost: FrameSink = (type, id, detail, text) => {
    this.gate.feed(type, id, detail, text)
    this.work()
  }

  send(type: number, id: number, detail: number, text: string): void {
    // What a replay would cost, from which the run decides when it may give up its worker.
    if (type === FrameType.GUEST_IDLE) detail = Math.min(Math.round(this.usedMs() * 1000), MAX_WORD)
    this.gate.feed(type, id, detail, text)
    if (this.ended) throw new RunEnded()
    if (type === FrameType.GUEST_CALL) this.block((seat) => seat.waitForRoom())
  }

  hasRoomForLogs(): boolean {
    return this.gate.textCap(FrameType.GUEST_LOG) > 0
  }

  nextEvent(): Frame | undefined {
    const event = this.gate.nextEvent()
    this.poll()
    return event
  }

  hasTool(name: string): boolean {
    return this.catalog.names.has(name)
  }

  toolNames(): string[] {
    return [...this.catalog.names]
  }

  poll(): void {
    if (this.engine.seat?.isHeld) this.block((seat) => seat.sitOutHold())
    this.gate.check(this.usedMs())
    if (this.ended) throw new RunEnded()
  }

  private usedMs(): number {
    return this.busyMs + performance.now() - this.workStart
  }

  /** The wait is not work, so it costs no CPU time. */
  private block(wait: (seat: Seat) => void): void {
    const { seat } = this.engine
    if (!seat) return
    const waitStart = performance.now()
    wait(seat)
    this.workStart += performance.now() - waitStart
  }

  /** Runs the program until it has to wait. */
  private work(first?: () => void): void {
    const { seat } = this.engine
    if (seat) seat.isAwake = true
    this.workStart = performance.now()
    try {
      this.poll()
      first?.()
      while (this.engine.guest.step());
      this.busyMs += performance.now() - this.workStart
    } catch (error) {
      if (!this.ended) this.endWith(error)
      this.gate.free()
      this.onFinished()
    }
    if (seat) seat.isAwake = false
  }

  private endWith(error: unknown): void {
    if (error instanceof MemoryExhausted) {
      this.gate.feed(FrameType.STOP, 0, Stop.MEMORY, '')
    } else if (isThreadStackOverflow(error)) {
      const failure = {
        name: 'RangeError',
        message: 'stack overflow',
      }
      this.gate.feed(FrameType.GUEST_ERROR, 0, 0, JSON.stringify(failure))
    } else {
      this.gate.feed(FrameType.STOP, 0, Stop.ENGINE, `QuickJS stopped with ${String(error)}`)
    }
  }
}

// A run's core on the host's own thread, for guests whose engine we do not control.
import { MAX_TIMER_MS, MIB } from '../base/limits.js'
import { BoundedPatterns } from '../core/bounded-patterns.js'
import type { Core, CoreRun } from '../core/core.js'
import type { Frame, FrameSink } from '../core/frames.js'
import type { HostRun } from './host-run.js'

/** What the host holds at most for a guest that has no memory limit of its own. */
const DEFAULT_MEMORY_BYTES = 256 * MIB

export interface HostedGuest {
  /** A REPLY_RESULT or REPLY_ERROR frame. */
  reply(frame: Frame): void
  /** The CPU time that the guest is known to have used. */
  cpuMs?(): number
  memoryBytes?: number
}

/** Set `run.onEnd` first: a run may end in the constructor, so check `run.ended` after it. */
export class HostedCore {
  private readonly coreRun: CoreRun
  private readonly patterns = new BoundedPatterns()
  private timer: ReturnType<typeof setTimeout> | undefined
  private dueAt = Infinity
  private delivering = false

  constructor(
    core: Core,
    run: HostRun,
    private readonly guest: HostedGuest,
  ) {
    const settings = run.settings(guest.memoryBytes ?? DEFAULT_MEMORY_BYTES)
    this.coreRun = core.openRun(run.catalog.compiledBy(core), settings, run.receive, this.patterns.match)
    void run.outcome.then(() => {
      clearTimeout(this.timer)
      this.coreRun.free()
    })
    run.connect(this.feed)
    this.check()
  }

  /** Takes a frame from the guest. The caller passes only GUEST_ frames and STOP. */
  readonly feed: FrameSink = (type, id, detail, text) => {
    this.patterns.renew()
    this.coreRun.feed(type, id, detail, text)
    this.deliverReplies()
    this.check()
  }

  /** The longest text that the core takes in a frame of this type; 0 for a log that is full. */
  textCap(type: number): number {
    return this.coreRun.textCap(type)
  }

  /** Looks at the deadlines now. Worth calling when the guest's CPU time has grown. */
  check(): void {
    const waitMs = this.coreRun.check(this.guest.cpuMs?.() ?? 0)
    const dueAt = performance.now() + waitMs
    if (dueAt >= this.dueAt - 1) return
    clearTimeout(this.timer)
    this.dueAt = dueAt
    this.timer = setTimeout(
      () => {
        this.dueAt = Infinity
        this.check()
      },
      Math.min(Math.ceil(waitMs), MAX_TIMER_MS),
    )
  }

  private deliverReplies(): void {
    if (this.delivering) return
    this.delivering = true
    try {
      for (;;) {
        this.patterns.renew()
        const frame = this.coreRun.nextReply()
        if (!frame) return
        this.guest.reply(frame)
      }
    } finally {
      this.delivering = false
    }
  }
}

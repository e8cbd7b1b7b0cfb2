// A gate on the host's own thread, for guests whose engine we do not control.
import { BoundedPatterns } from '../core/bounded-patterns.js'
import type { CoreGate } from '../core/core.js'
import type { Frame, FrameSink } from '../core/frames.js'
import type { Run } from '../run/run.js'

export class HostedGate {
  private readonly gate: CoreGate
  private readonly patterns = new BoundedPatterns()
  private delivering = false

  constructor(
    private readonly run: Run,
    private readonly toGuest: (event: Frame) => void,
    toRun: FrameSink = run.receive,
  ) {
    const { core, catalog } = run.plan
    this.gate = core.openGate(catalog.compiledBy(core), run.settings, toRun, this.patterns.match)
    void run.outcome.then(() => this.gate.free())
  }

  /** The guest gets its first event before this returns. */
  attach(isRecorded = false): void {
    this.run.attach(this.feed, isRecorded)
  }

  /** For the guest's frames. The caller passes only GUEST_ frames and STOP. */
  readonly feed: FrameSink = (type, id, detail, text) => {
    this.patterns.renew()
    this.gate.feed(type, id, detail, text)
    if (this.delivering) return
    this.delivering = true
    try {
      for (let event = this.nextEvent(); event; event = this.nextEvent()) this.toGuest(event)
    } finally {
      this.delivering = false
    }
  }

  /** The longest text that the gate takes in a frame of this type; 0 for a log that is full. */
  textCap(type: number): number {
    return this.gate.textCap(type)
  }

  private nextEvent(): Frame | undefined {
    this.patterns.renew()
    return this.gate.nextEvent()
  }
}

// Tells a client that a run is alive, since it gives up after 60 s of silence.
import type { CodeModeEvent } from '../../base/events.js'
import type { Progress } from '../../sources/mcp/caller.js'

const HEARTBEAT_MS = 2000
/** Progress must rise. A step this small leaves room for a server's own numbers. */
const SMALL_STEP = 1 / 1024

export class ProgressReporter {
  private last = -SMALL_STEP
  private finishedCalls = 0
  private readonly timer = setInterval(() => this.beat(), HEARTBEAT_MS).unref()

  constructor(private readonly send: (progress: Progress) => void) {}

  /** A server's numbers stay as they are while they rise, as they do for one slow call. */
  readonly relay = ({ progress, total, message }: Progress): void => {
    const rises = progress > this.last
    this.last = rises ? progress : this.last + SMALL_STEP
    this.send({
      progress: this.last,
      ...(rises && total !== undefined && { total }),
      ...(message && { message }),
    })
    this.timer.refresh()
  }

  readonly hear = (event: CodeModeEvent): void => {
    if (event.type === 'result') this.finishedCalls++
  }

  stop(): void {
    clearInterval(this.timer)
  }

  private beat(): void {
    this.relay({ progress: this.last, message: `Running; tool calls finished: ${this.finishedCalls}` })
  }
}

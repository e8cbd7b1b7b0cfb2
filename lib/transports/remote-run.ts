// A run whose core lives in something that can be killed: a helper process or a worker. The host keeps a
// deadline and a record of its own, so that it can answer even when that core no longer does.
import { MAX_TIMER_MS, MIB } from '../base/limits.js'
import type { Core } from '../core/core.js'
import { type FrameSink, FrameType, sendCapped, Stop } from '../core/frames.js'
import { Report } from '../core/settings.js'
import { CallLedger } from './call-ledger.js'
import type { TransportRunOptions } from './contract.js'
import { HostRun } from './host-run.js'

/** How long the remote core gets to answer by itself, after its deadline or a stop. */
const GRACE_MS = 150

export interface RemoteCore {
  send: FrameSink
  /** It has not answered in time. Called just before the run is ended without it. */
  kill(): void
}

export class RemoteRun {
  readonly host: HostRun
  /** Called when an approval starts or stops pausing the run. */
  onPauseChange: (() => void) | undefined

  private readonly ledger: CallLedger
  private remote: RemoteCore | undefined
  private timer: ReturnType<typeof setTimeout> | undefined
  private pauses = 0
  private pausedAtMs = 0
  private deadlineMs: number
  private stopSent = false

  /**
   * The run waits, under its deadline, until `attach`; it may also have ended already. `core` words the errors
   * of a run that has no core of its own. Use `host.onEnd` to learn of the end.
   */
  constructor(
    options: TransportRunOptions,
    private readonly memoryBytes: number,
    private readonly core: () => Core,
  ) {
    const host = (this.host = new HostRun(options))
    this.ledger = new CallLedger(host.catalog, () => host.elapsedMs)
    this.deadlineMs = host.timeout
    void host.outcome.then(() => clearTimeout(this.timer))
    host.connect(this.send)
    // No need to ship a program that the core is sure to refuse.
    if (options.program.length > host.limits.maxProgramBytes) this.lose(Stop.LIMIT)
    if (!host.ended) this.watchDeadline()
  }

  get paused(): boolean {
    return this.pauses > 0
  }

  /** Hands the run to a remote core, and returns the settings with which that is to open it. */
  attach(remote: RemoteCore): Float64Array {
    this.remote = remote
    return this.host.settings(this.memoryBytes, Report.LOGS)
  }

  /** Takes the remote core's frames. Throws on one that no core would send. */
  readonly receive: FrameSink = (type, id, detail, text) => {
    this.ledger.note(type, id, detail, text)
    this.host.receive(type, id, detail, text)
  }

  /** Ends the run without the remote core, keeping the logs and calls seen so far. `reason` is a `Stop`. */
  lose(reason: number, cause = ''): void {
    const { host, ledger } = this
    host.stopWithoutCore(this.core(), this.memoryBytes, reason, cause, (type, id, detail, text) => {
      const known =
        type === FrameType.TRACE ? { calls: ledger.traced() } : { logs: ledger.logs, calls: ledger.counted() }
      host.receive(type, id, detail, JSON.stringify({ ...(JSON.parse(text) as object), ...known }))
    })
  }

  private readonly send: FrameSink = (type, id, detail, text) => {
    const { remote } = this
    if (!remote) return this.lose(detail, text) // Only a stop can come before the run has started.
    if (type === FrameType.STOP) {
      remote.send(type, id, detail, text)
      if (!this.stopSent) this.giveUpIn(GRACE_MS, detail, text)
      this.stopSent = true
      return
    }
    this.ledger.note(type, id, detail, text)
    if (detail !== 0) return remote.send(type, id, detail, text) // A reply that was too large to write.
    sendCapped(
      remote.send,
      type === FrameType.HOST_RESULT ? this.host.limits.maxToolResultBytes : MIB,
      type,
      id,
      text,
    )
    if (type === FrameType.HOST_PAUSE || type === FrameType.HOST_RESUME)
      this.countPause(type === FrameType.HOST_PAUSE)
  }

  private countPause(begins: boolean): void {
    this.pauses += begins ? 1 : -1
    if (this.pauses !== (begins ? 1 : 0)) return
    if (begins) this.pausedAtMs = this.host.elapsedMs
    else this.deadlineMs += this.host.elapsedMs - this.pausedAtMs
    if (!this.stopSent) this.watchDeadline()
    this.onPauseChange?.()
  }

  private watchDeadline(): void {
    if (this.paused) clearTimeout(this.timer)
    else this.giveUpIn(this.deadlineMs - this.host.elapsedMs + GRACE_MS, Stop.TIMEOUT, '')
  }

  private giveUpIn(delayMs: number, reason: number, cause: string): void {
    const giveUp = (): void => {
      this.remote?.kill()
      this.lose(reason, cause)
    }
    clearTimeout(this.timer)
    // A second timer lets an answer be read that came while the host's loop was busy.
    this.timer = setTimeout(() => (this.timer = setTimeout(giveUp, 5)), Math.min(delayMs, MAX_TIMER_MS))
  }
}

// The host's end of one runner: its launch, its frames in both directions, and its end.
import { randomUUID } from 'node:crypto'
import { MIB } from '../../base/limits.js'
import { type Frame, FrameType, Stop, type StopReason } from '../../core/frames.js'
import { encodeFrame, FrameDecoder, HEARTBEAT, ProtocolError } from '../../realms/runner/protocol.js'
import { PREVIEW_BYTES } from '../../core/frames.js'
import { ExitReport } from './exit.js'
import { messageOf } from '../../base/objects.js'
import type { Launched, Launcher } from './launch.js'
import { Outbox } from './outbox.js'

/** How long a runner gets to kill its own tree, which it does more thoroughly than a sandbox's `kill`. */
const STOP_GRACE_MS = 300
/** A sandbox may report an exit, or a failed write, ahead of the output that explains it. */
const LATE_OUTPUT_MS = 50
const LATE_EXIT_MS = 500
const HEARTBEAT_MS = 5_000

export interface RunnerListener {
  /** By frame type, for the types that the runner may send. */
  textCaps: Record<number, number>
  onFrame(frame: Frame): void
  onFailure(reason: StopReason, cause: string): void
}

/** Resolves when `promise` has settled or the time is up. */
export async function atMost(ms: number, promise: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined
  await Promise.race([promise.catch(() => {}), new Promise((resolve) => (timer = setTimeout(resolve, ms)))])
  clearTimeout(timer)
}

export class RunnerProcess {
  readonly token = `codemode-${randomUUID()}`
  private readonly ending = new AbortController()
  private readonly report = new ExitReport()
  private readonly outbox = new Outbox((error) => this.loseContact(error, LATE_EXIT_MS))
  private readonly decoder: FrameDecoder
  private launching: Promise<Launched | undefined> = Promise.resolve(undefined)
  private exit: Promise<unknown> = Promise.resolve()
  private heartbeat: NodeJS.Timeout | undefined
  private hasScript = false
  private exitCode: number | undefined
  private sentLastFrame = false
  /** False while there is nothing in the sandbox that the run's answer should wait for. */
  launched = false

  constructor(
    private readonly launcher: Launcher,
    private readonly memoryLimitMb: number,
    private readonly listener: RunnerListener,
  ) {
    this.decoder = new FrameDecoder(this.token, (type) => {
      const cap = listener.textCaps[type]
      // A UTF-16 unit takes up to three bytes.
      return cap === undefined ? undefined : Math.max(cap, 3 * PREVIEW_BYTES)
    })
  }

  /** Fires on `end`. */
  get signal(): AbortSignal {
    return this.ending.signal
  }

  start(script: Promise<string>): void {
    const { token, memoryLimitMb, signal } = this
    this.launching = this.launcher
      .launch({ token, memoryLimitMb, script, signal, onStdout: this.read, onStderr: this.report.addStderr })
      .then((launched) => this.follow(launched))
      .catch((error: unknown) => {
        this.fail(Stop.ENGINE, `the sandbox could not start the program: ${messageOf(error)}`)
        return undefined
      })
  }

  send(frame: Frame): void {
    encodeFrame(this.token, frame, this.outbox.add)
    // Base64 takes four characters for three bytes.
    if (this.outbox.backlog * 0.75 > this.memoryLimitMb * MIB) {
      this.fail(Stop.MEMORY, 'in tool replies that it had not read yet')
    }
  }

  /** Resolves, and never rejects, when the runner's tree and files are gone or out of reach. */
  async end(): Promise<void> {
    this.ending.abort()
    clearInterval(this.heartbeat)
    this.outbox.discard()
    const launched = await this.launching
    if (!launched) return
    if (this.hasScript && this.exitCode === undefined) {
      if (!this.sentLastFrame) this.send({ type: FrameType.STOP, id: 0, detail: 0, text: '' })
      await atMost(STOP_GRACE_MS, this.exit)
    }
    const { exitCode } = this
    // The outcome is decided, and a sandbox that fails here has most likely taken the runner with it.
    const ignore = (): void => {}
    if (exitCode === undefined) await (async () => launched.process.kill())().catch(ignore)
    await (async () => launched.cleanUp(exitCode))().catch(ignore)
    await atMost(STOP_GRACE_MS, this.exit)
  }

  private follow(launched: Launched): Launched {
    const { process, ready } = launched
    this.launched = true
    this.exit = process.wait().then(
      ({ exitCode }) => {
        this.exitCode = exitCode
        this.failLater(LATE_OUTPUT_MS, () => this.report.explain(exitCode))
      },
      (error: unknown) => this.loseContact(error, LATE_OUTPUT_MS),
    )
    ready.then(
      () => {
        this.hasScript = true
        this.outbox.open((text) => process.sendStdin(text))
      },
      (error: unknown) => this.loseContact(error, LATE_EXIT_MS),
    )
    if (!this.launcher.isLocal && !this.signal.aborted) {
      const beat = (): void => this.send({ type: HEARTBEAT, id: 0, detail: 0, text: '' })
      this.heartbeat = setInterval(beat, HEARTBEAT_MS).unref()
    }
    return launched
  }

  private readonly read = (chunk: string): void => {
    if (this.signal.aborted) return
    try {
      for (const frame of this.decoder.decode(chunk)) {
        this.sentLastFrame ||= frame.type === FrameType.GUEST_RESULT || frame.type === FrameType.GUEST_ERROR
        this.listener.onFrame(frame)
        if (this.signal.aborted) return
      }
    } catch (error) {
      this.fail(
        Stop.ENGINE,
        `${error instanceof ProtocolError ? 'the sandbox sent ' : ''}${messageOf(error)}`,
      )
    }
  }

  private loseContact(error: unknown, afterMs: number): void {
    this.failLater(afterMs, () => [
      Stop.ENGINE,
      `the connection to the sandbox was lost: ${messageOf(error)}`,
    ])
  }

  private failLater(ms: number, explain: () => [StopReason, string]): void {
    if (!this.signal.aborted) setTimeout(() => this.fail(...explain()), ms).unref()
  }

  private fail(reason: StopReason, cause: string): void {
    if (!this.signal.aborted) this.listener.onFailure(reason, cause)
  }
}

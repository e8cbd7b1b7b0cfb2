// One helper process as its parent sees it: it takes one run at a time, and is killed when it overruns.
import { type ChildProcess, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { type Limits, MIB } from '../../base/limits.js'
import { type Addon, helperScript } from '../../core/addon.js'
import type { Catalog } from '../../core/catalog.js'
import { FrameType, HELPER_SLOTS, isLastOfGate, Stop } from '../../core/frames.js'
import { FrameReader, FrameWriter } from './frame-stream.js'
import type { Run } from '../../run/run.js'

/** How long the guest of a stopped run gets to unwind. */
const UNWIND_MS = 200
/** Then it is replaced, since the V8 of Node 24 keeps a little of every isolate, and aborts in the end. */
const MAX_RUNS = 20_000
const STDERR_TAIL_LENGTH = 400
/** On top of the guest's allowance: the parser, spare isolates, and the lag of the helper's own meter. */
const HEADROOM_BYTES = 24 * MIB

export interface HelperEvents {
  /** It can take a run. */
  onFree(helper: Helper): void
  /** Once. `cause` says why it ended, unless we killed it. */
  onGone(helper: Helper, cause: string | undefined): void
}

function longestFrame({
  maxArgumentBytes,
  maxResultBytes,
  maxImageBytes,
  maxLogBytes,
  maxValueBytes,
}: Limits): number {
  // A UTF-16 unit takes up to three bytes.
  return (
    3 * Math.max(MIB, maxLogBytes) + Math.max(maxArgumentBytes, maxResultBytes + maxImageBytes, maxValueBytes)
  )
}

export class Helper {
  run: Run | undefined
  /** It has never been free yet. */
  starting = true
  readonly exited: Promise<void>

  private readonly child: ChildProcess
  private readonly socket: Socket
  private readonly reader: FrameReader
  private readonly writer: FrameWriter
  /** The keys of the catalogs that it has compiled, by slot. */
  private readonly slots: number[] = []
  private nextSlot = 0
  private runId = 0
  private residentCap = Infinity
  private unwinding: ReturnType<typeof setTimeout> | undefined
  private stderr = ''
  private gone = false

  /** Throws when the system refuses outright. */
  constructor(
    private readonly addon: Addon,
    private readonly memoryBytes: number,
    private readonly events: HelperEvents,
  ) {
    const { TZ } = process.env
    const main = helperScript()
    const args = ['--no-node-snapshot', main, String(memoryBytes), ...(TZ === undefined ? [] : [TZ])]
    // Detached, so that a Ctrl-C which the host handles does not end it. It ends when its socket closes.
    const child = spawn(process.execPath, args, {
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      detached: true,
    })
    this.child = child
    child.on('error', (error) => this.end(`could not be started: ${error.message}`))
    if (!child.stdio) throw new Error('the process has run out of file descriptors')
    this.exited = new Promise((resolve) => child.once('close', () => resolve()))
    child.once('close', (code, signal) => {
      this.end(`ended with ${signal ?? `exit code ${code}`}${this.stderr ? `: ${this.stderr.trim()}` : ''}`)
    })

    const stderr = child.stderr as Socket
    stderr.on(
      'data',
      (chunk: Buffer) => (this.stderr = `${this.stderr}${chunk}`.slice(0, STDERR_TAIL_LENGTH)),
    )
    this.socket = child.stdio[3] as Socket
    this.writer = new FrameWriter(this.socket)
    this.reader = new FrameReader(addon, this.receive)
    this.socket.on('data', (chunk: Buffer) => this.read(chunk))
    for (const stream of [this.socket, stderr]) {
      stream.on('error', () => child.kill('SIGKILL'))
      // While a run is under way, its own timers keep the host alive.
      stream.unref()
    }
    child.unref()
  }

  start(run: Run): void {
    const { writer } = this
    const runId = ++this.runId
    const { limits, program } = run.request
    this.run = run
    this.reader.maxTextBytes = longestFrame(limits)
    const start = Buffer.concat([new Uint8Array(run.settings.buffer), Buffer.from(program, 'utf16le')])
    writer.send(runId, FrameType.HELPER_START, this.slotOf(run.plan.catalog), 0, start)
    run.attach((type, id, detail, text) => writer.send(runId, type, id, detail, text))
    writer.flush()
  }

  /** Its run has ended while the guest was at work. */
  release(): void {
    this.run = undefined
    this.unwinding ??= setTimeout(() => this.kill(), UNWIND_MS)
  }

  /** The outside check, for when the helper's own has failed. */
  checkMemory(): void {
    const { run } = this
    if (!run || this.resident() <= this.residentCap) return
    this.kill()
    run.stop(Stop.MEMORY)
  }

  /** The caller answers for the run, if there is one. */
  kill(): void {
    this.run = undefined
    this.end(undefined)
  }

  /** Keeps the host alive until the process is gone and its pipes have closed, which happens in either order. */
  awaitExit(): Promise<void> {
    for (const handle of [this.child, this.socket, this.child.stderr as Socket]) handle.ref()
    return this.exited
  }

  private resident(): number {
    return this.child.pid === undefined ? 0 : this.addon.residentBytes(this.child.pid)
  }

  private slotOf(catalog: Catalog): number {
    const known = this.slots.indexOf(catalog.key)
    if (known >= 0) return known
    const slot = this.nextSlot++ % HELPER_SLOTS
    this.slots[slot] = catalog.key
    // A compiled catalog is no part of any run's memory.
    this.residentCap += 8 * catalog.description.length * Number(this.nextSlot <= HELPER_SLOTS)
    this.writer.send(0, FrameType.HELPER_CATALOG, slot, 0, catalog.description)
    return slot
  }

  private read(chunk: Buffer): void {
    try {
      this.reader.push(chunk)
    } catch (thrown) {
      this.end(`broke the protocol: ${(thrown as Error).message}`)
    }
  }

  private readonly receive = (
    runId: number,
    type: number,
    id: number,
    detail: number,
    text: string,
  ): void => {
    const { run } = this
    if (this.gone || runId !== this.runId) return
    if (type === FrameType.HELPER_READY) return this.becomeReady()
    if (!isLastOfGate(type)) return run?.receive(type, id, detail, text)
    this.release()
    run?.receive(type, id, detail, text)
    if (detail === Stop.MEMORY || detail === Stop.ENGINE || runId >= MAX_RUNS) this.kill()
    else if (detail === Stop.NONE) this.becomeReady()
  }

  private becomeReady(): void {
    if (!this.starting && !this.unwinding) return
    if (this.starting)
      this.residentCap = this.resident() + this.addon.residentAllowance(this.memoryBytes) + HEADROOM_BYTES
    this.starting = false
    clearTimeout(this.unwinding)
    this.unwinding = undefined
    this.events.onFree(this)
  }

  private end(cause: string | undefined): void {
    if (this.gone) return
    const { run } = this
    this.gone = true
    this.run = undefined
    clearTimeout(this.unwinding)
    this.child.kill('SIGKILL')
    run?.stop(Stop.ENGINE, `the helper process ${cause}`)
    this.events.onGone(this, cause)
  }
}

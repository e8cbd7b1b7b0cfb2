// The host's half of one run, whatever the transport: it runs the calls that the core lets through, sends
// their replies back, and turns the core's last frame into the outcome.
import { DEFAULT_TIMEOUT_MS, defaultLimits, type Limits } from '../base/limits.js'
import { nodeBuiltin } from '../base/node-builtin.js'
import type { CodeModeOutcome, CodeModeTrace } from '../base/outcome.js'
import type { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import { type FrameSink, FrameType, Stop, type StopReason } from '../core/frames.js'
import { matchPattern } from '../core/patterns.js'
import { Report, settingsFor } from '../core/settings.js'
import { snippetAt } from '../run/snippet.js'
import { CallRefusal } from '../tools/endings.js'
import { serialize, serializeError, type SerializeHooks, ValueLimitError } from '../values/serialize.js'
import type { RunControl, RunPlan, TransportRunOptions } from './contract.js'
import { plainPlan, quietly } from './plain-plan.js'

const AsyncResource = nodeBuiltin?.('node:async_hooks').AsyncResource
const NodeBuffer = nodeBuiltin?.('node:buffer').Buffer

function limitsOf(options: TransportRunOptions, timeout: number): Limits {
  const complete = options.plan?.limits
  if (complete && complete === options.limits && (options.maxLogLines ?? options.maxLogBytes) === undefined)
    return complete
  const limits = defaultLimits(timeout)
  for (const key in options.limits) {
    const name = key as keyof Limits
    limits[name] = options.limits[name] ?? limits[name]
  }
  limits.maxLogLines = options.maxLogLines ?? limits.maxLogLines
  limits.maxLogBytes = options.maxLogBytes ?? limits.maxLogBytes
  return limits
}

function utf8Length(text: string): number {
  return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length
}

function causeOfAbort(reason: unknown): string {
  if (typeof reason === 'string') return reason
  return reason instanceof Error && reason.name !== 'AbortError' ? reason.message : ''
}

export class HostRun implements RunControl {
  readonly catalog: Catalog
  readonly limits: Limits
  readonly timeout: number
  /** Never rejects. */
  readonly outcome: Promise<CodeModeOutcome>
  /** Called once, with the core's reason if it stopped the run, just before the outcome is delivered. */
  onEnd: ((stop: number) => void) | undefined

  private readonly plan: RunPlan
  private readonly startedAt = performance.now()
  private readonly context = AsyncResource && new AsyncResource('CodeModeRun')
  private readonly serializeHooks: SerializeHooks
  private deliver!: (outcome: CodeModeOutcome) => void
  private toCore: FrameSink | undefined
  private controller: AbortController | undefined
  /** Why tools were told to give up. */
  private cutShort: Error | undefined
  private unanswered = 0
  private stopping = false
  private finished = false

  constructor(readonly options: TransportRunOptions) {
    if (typeof options.program !== 'string') throw new TypeError('run: program must be a string')
    this.plan = options.plan ?? plainPlan(options)
    this.catalog = this.plan.catalog
    this.timeout = options.timeout ?? DEFAULT_TIMEOUT_MS
    this.limits = limitsOf(options, this.timeout)
    this.serializeHooks = {
      subject: "a tool's reply",
      maxLength: this.limits.maxToolResultBytes,
      warn: (text) => this.send(FrameType.GUEST_WARN, 0, 0, text),
    }
    this.outcome = new Promise((resolve) => (this.deliver = resolve))
  }

  get ended(): boolean {
    return this.finished || this.stopping
  }

  get elapsedMs(): number {
    return performance.now() - this.startedAt
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController()
    if (this.cutShort) this.controller.abort(this.cutShort)
    return this.controller.signal
  }

  /** For the core that is about to open this run. `reports` adds to what the plan listens to. */
  settings(memoryBytes: number, reports = 0, into?: Float64Array): Float64Array {
    return settingsFor(
      this.limits,
      {
        timeout: this.timeout,
        memoryBytes,
        programBytes: utf8Length(this.options.program),
        spentMs: this.elapsedMs,
        reports: reports | (this.plan.onLog ? Report.LOGS : 0) | (this.plan.onTrace ? Report.TRACE : 0),
      },
      into,
    )
  }

  /** Says where frames for the core go, and starts to pass the caller's abort on, at once if it has come. */
  connect(toCore: FrameSink): void {
    this.toCore = toCore
    const { abortSignal } = this.options
    if (this.finished || !abortSignal) return
    if (abortSignal.aborted) this.handleEvent()
    else abortSignal.addEventListener('abort', this)
  }

  /** The caller's abort. */
  handleEvent(): void {
    this.stop(Stop.ABORT, causeOfAbort(this.options.abortSignal?.reason))
  }

  /** Asks the core to end the run. No further tool starts. */
  stop(reason: StopReason, cause = ''): void {
    this.stopping = true
    this.send(FrameType.STOP, 0, reason, cause)
  }

  /** Ends a run that has no core, or no longer, with the wording of `core`. Frames go through `receive`. */
  stopWithoutCore(
    core: Core,
    memoryBytes: number,
    reason: number,
    cause: string,
    receive = this.receive,
  ): void {
    if (this.finished) return
    const settings = this.settings(memoryBytes)
    const run = core.openRun(this.catalog.compiledBy(core), settings, receive, matchPattern)
    run.feed(FrameType.STOP, 0, reason, cause)
    run.check(0)
    run.free()
  }

  async whilePaused<T>(decision: () => T | Promise<T>): Promise<T> {
    this.send(FrameType.HOST_PAUSE, 0, 0, '')
    try {
      return await decision()
    } finally {
      this.send(FrameType.HOST_RESUME, 0, 0, '')
    }
  }

  /** Takes the core's frames for the host. Throws only on one that no core would send. */
  readonly receive: FrameSink = (type, id, detail, text) => {
    if (this.finished) return
    if (this.context) this.context.runInAsyncScope(this.act, this, type, id, detail, text)
    else this.act(type, id, detail, text)
  }

  private act(type: number, id: number, detail: number, text: string): void {
    if (type === FrameType.CALL) this.call(id, detail, text)
    else if (type === FrameType.DONE) this.finish(JSON.parse(text) as CodeModeOutcome, detail)
    else this.report(type, id, text)
  }

  private report(type: number, id: number, text: string): void {
    const { plan } = this
    if (type === FrameType.LOG) {
      quietly(() => plan.onLog?.(text))
    } else if (type === FrameType.TRACE) {
      const trace = JSON.parse(text) as Omit<CodeModeTrace, 'runId'>
      quietly(() => plan.onTrace?.(trace))
    } else if (type !== FrameType.REFUSED) {
      throw new Error(`the host takes no frame of type ${type}`)
    } else if (plan.onRefused) {
      const { name, message, tool } = JSON.parse(text) as { name: string; message: string; tool: string }
      quietly(() => plan.onRefused?.(id, tool, Object.assign(new Error(message), { name })))
    }
  }

  private send(type: number, id: number, detail: number, text: string): void {
    if (!this.finished) this.toCore?.(type, id, detail, text)
  }

  private call(id: number, toolIndex: number, argumentsJson: string): void {
    if (toolIndex >= this.catalog.tools.length) throw new Error(`the catalog has no tool ${toolIndex}`)
    if (this.stopping) return
    const args: unknown = JSON.parse(argumentsJson)
    this.unanswered++
    try {
      const reply = this.plan.invoke({ id, toolIndex, args, run: this })
      if (typeof (reply as PromiseLike<unknown> | undefined)?.then !== 'function')
        return this.reply(id, reply)
      Promise.resolve(reply).then(
        (value) => this.reply(id, value),
        (thrown) => this.replyWithError(id, thrown),
      )
    } catch (thrown) {
      this.replyWithError(id, thrown)
    }
  }

  private reply(id: number, value: unknown): void {
    if (this.finished) return
    let json = ''
    let leastBytes = 0
    try {
      json = serialize(value, this.serializeHooks) ?? ''
    } catch (thrown) {
      if (!(thrown instanceof ValueLimitError)) return this.replyWithError(id, thrown)
      if (thrown.limit === 'depth') return this.stop(Stop.TOO_DEEP, "a tool's reply")
      leastBytes = Math.min(this.limits.maxToolResultBytes + 1, 0xffffffff)
    }
    this.unanswered--
    this.send(FrameType.HOST_RESULT, id, leastBytes, json)
  }

  private replyWithError(id: number, thrown: unknown): void {
    this.unanswered--
    if (!(thrown instanceof CallRefusal)) this.send(FrameType.HOST_ERROR, id, 0, serializeError(thrown))
    else
      this.send(
        thrown.kind === 'invalid' ? FrameType.HOST_INVALID : FrameType.HOST_DENIED,
        id,
        0,
        thrown.message,
      )
  }

  private finish(outcome: CodeModeOutcome, stop: number): void {
    const { error, warnings } = outcome
    const snippet = error?.line && snippetAt(this.options.program, error.line, error.column)
    if (error && snippet) error.snippet = snippet
    // Mastra's createCodeMode drops the fields that it does not know.
    if (warnings && !this.options.plan)
      outcome.logs.push(...warnings.map((warning) => `[warning] ${warning}`))

    this.finished = true
    this.options.abortSignal?.removeEventListener('abort', this)
    this.onEnd?.(stop)
    this.deliver(outcome)
    if (outcome.success && this.unanswered === 0) return
    const why = error ? `The run ended with ${error.name}: ${error.message}` : 'The run has ended'
    this.cutShort = Object.assign(new Error(why), { name: 'AbortError' })
    this.controller?.abort(this.cutShort)
  }
}

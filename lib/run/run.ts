// One run on the host. The core keeps its record and makes every decision; this carries frames between the core,
// an engine and the calls, and outlives any engine.
import { newId, randomHex } from '../base/ids.js'
import { namedError } from '../base/objects.js'
import type { CodeModeError, CodeModeOutcome } from '../base/outcome.js'
import { utf8Length } from '../base/text.js'
import { applyShapes } from '../checks/shapes.js'
import type { CoreRun } from '../core/core.js'
import { type FrameSink, FrameType, isEvent, isLastOfGate, Stop } from '../core/frames.js'
import { Feature, settingsFor } from '../core/settings.js'
import { serialize } from '../values/serialize.js'
import { Calls } from './calls.js'
import { observeRun } from './listeners.js'
import { captureAsyncScope, currentRun } from './nesting.js'
import type { Observation } from './observe/observation.js'
import type { RunPlan, RunRequest, RunTerms } from './plan.js'
import { RecordShare } from './record-budget.js'
import { RunSignal } from './signal.js'
import { snippetAt } from './snippet.js'

/** 32 for the key of the guest's `crypto`, and 12 for `Math.random`. */
const SEED_BYTES = 44
/** A host whose loop was blocked past the timeout first reads for this long what the engine said meanwhile. */
const CATCH_UP_MS = 25

const UNREADABLE: CodeModeError = { name: 'EngineError', message: 'The engine failed: it sent broken JSON' }

function causeOfAbort(reason: unknown): string {
  if (typeof reason === 'string') return reason
  return reason instanceof Error && reason.name !== 'AbortError' ? reason.message : ''
}

export class Run {
  readonly id: string
  /** A call's id is this, a dash and its serial number. */
  readonly journalId: string
  /** Never rejects. */
  readonly outcome: Promise<CodeModeOutcome>
  /** The run whose tool has started this one, while that is under way. */
  readonly parent: Run | undefined = currentRun()
  readonly observation: Observation | undefined
  readonly signal = new RunSignal()
  /** How it ends is decided, and it needs its engine no longer. */
  ended = false
  /** Its record is whole, so after `detach` another engine can `attach` and catch up. */
  canMove: boolean
  /** Called once, when `ended` is set. An engine that was still at work has been sent STOP. */
  onEnd: (() => void) | undefined
  /** Called when `asking` changes. */
  onAskingChange: (() => void) | undefined
  /** Called when the run has been detached, to wait without an engine. */
  onDormant: (() => void) | undefined
  /** Called when a dormant run needs an engine again. */
  onWake: (() => void) | undefined
  /** Has the last word on the outcome. Must not reject. */
  completeOutcome: ((outcome: CodeModeOutcome) => Promise<CodeModeOutcome>) | undefined
  /** For the core, and for the gate that a transport opens. */
  settings!: Float64Array

  private readonly startedAt = performance.now()
  private readonly scope = captureAsyncScope(this)
  private readonly calls = new Calls(this)
  private share: RecordShare | undefined
  private core!: CoreRun
  /** Of EVENT_START, once there has been an engine. */
  private start: string | undefined
  private deliver!: (outcome: CodeModeOutcome) => void
  private toEngine: FrameSink | undefined
  /** The gate's latest report. */
  private shapes: string | undefined
  private timer: ReturnType<typeof setTimeout> | undefined

  /** The clock starts here. The run may have ended already when this returns. */
  constructor(
    readonly plan: RunPlan,
    public request: RunRequest,
  ) {
    const { keeper } = request
    this.id = keeper?.runId ?? newId()
    this.journalId = keeper?.journalId ?? this.id
    this.canMove = plan.traits?.movesRuns === true
    this.share = this.canMove || keeper ? new RecordShare(keeper !== undefined) : undefined
    this.outcome = new Promise((resolve) => (this.deliver = resolve))
    this.observation = plan.observers && observeRun(plan.observers, this.id, request)
    this.open()
  }

  get elapsedMs(): number {
    return performance.now() - this.startedAt
  }

  /** Whether it has had an engine. */
  get hasStarted(): boolean {
    return this.start !== undefined
  }

  /** Whether a call waits for a person. */
  get asking(): boolean {
    return this.calls.asking > 0
  }

  /** Only before `attach`. The clock goes on. */
  amend(terms: RunTerms): void {
    if (this.ended) return
    this.request.abortSignal?.removeEventListener('abort', this)
    this.core.free()
    this.request = { ...this.request, ...terms }
    this.open()
  }

  /**
   * An engine has opened a gate with `settings` and has the program. It gets the run's events, from the first.
   * `isRecorded` says that all its time and randomness come from those.
   */
  attach(toEngine: FrameSink, isRecorded = true): void {
    if (this.start === undefined && !this.ended) {
      const seed = randomHex(SEED_BYTES)
      const engine = isRecorded ? this.plan.traits?.engine : undefined
      this.start = [
        this.request.keeper?.begin(this, engine, seed) ?? seed,
        ...this.plan.catalog.builtinNames,
      ].join(' ')
    }
    if (this.ended) return toEngine(FrameType.STOP, 0, Stop.ABORT, '')
    this.toEngine = toEngine
    this.feed(FrameType.HOST_ATTACH, 0, 0, this.start!)
  }

  /** Stops the engine, if it is still at work, and sends it nothing more. */
  detach(): void {
    const { toEngine } = this
    this.toEngine = undefined
    toEngine?.(FrameType.STOP, 0, Stop.ABORT, '')
  }

  /** Takes the gate's frames. */
  readonly receive: FrameSink = (type, id, detail, text) => {
    if (!this.toEngine) return
    if (type >= FrameType.STOP)
      return this.stop(Stop.ENGINE, `it sent a frame of type ${type}, which it may not`)
    if (type === FrameType.GATE_SHAPES) return void (this.shapes = text)
    if (type === FrameType.GATE_OVERSIZED) return this.request.keeper?.take(type, detail, text)
    if (isLastOfGate(type)) this.toEngine = undefined
    this.feed(type, id, detail, text)
  }

  /** `reason` is a `Stop`. No further tool starts. */
  stop(reason: number, cause = ''): void {
    this.feed(FrameType.STOP, 0, reason, cause)
  }

  /** For a shutdown. */
  interrupt(cause: string): void {
    this.stop(Stop.ABORT, cause)
  }

  /** Others wait for a place. If it returns true, the run merely waited, and `onDormant` has been called. */
  yieldEngine(): boolean {
    return false
  }

  /** Ends the run with an error that the program cannot catch. */
  fail(error: CodeModeError): void {
    this.feed(FrameType.HOST_FAILURE, 0, 0, serialize(error) as string)
  }

  warn(warning: string): void {
    this.feed(FrameType.GUEST_WARN, 0, 0, warning)
  }

  /** Says what the run waits for while it has no engine: a `Wait`. At first that is a queue. */
  waitsFor(wait: number): void {
    this.feed(FrameType.HOST_WAIT, 0, wait, '')
  }

  feed(type: number, id: number, detail: number, text: string): number {
    if (this.share?.add(text.length) === false) this.core.feed(FrameType.HOST_FORGET, 0, 0, '')
    return this.core.feed(type, id, detail, text)
  }

  /** The caller's abort. */
  handleEvent(): void {
    this.stop(Stop.ABORT, causeOfAbort(this.request.abortSignal?.reason))
  }

  private open(): void {
    const { core, catalog } = this.plan
    const { program, timeout, limits, memoryBytes, abortSignal, keeper } = this.request
    const features =
      (this.canMove ? Feature.KEEPS_RECORD : 0) |
      (keeper ? Feature.DURABLE : 0) |
      (keeper?.conversation !== undefined ? Feature.SAVES_RESULT : 0) |
      (this.observation ? Feature.REPORTS_EVENTS : 0) |
      (this.plan.observers?.onTrace ? Feature.REPORTS_TRACE : 0)
    this.settings = settingsFor(limits, {
      timeout,
      memoryBytes,
      features,
      checks: this.plan.checks?.flags,
      programBytes: utf8Length(program),
      spentMs: this.elapsedMs,
    })
    this.core = core.openRun(catalog.compiledBy(core), this.settings, this.fromCore)
    if (abortSignal?.aborted) return this.handleEvent()
    abortSignal?.addEventListener('abort', this)
    this.feed(FrameType.HOST_TICK, 0, 0, '')
  }

  private readonly fromCore: FrameSink = (type, id, detail, text) => {
    if (isEvent(type)) this.toEngine?.(type, id, detail, text)
    else if (type === FrameType.RUN_WAKE) this.wakeIn(id)
    else if (type === FrameType.RUN_RELEASE) this.release()
    else if (type === FrameType.RUN_FORGOT) this.forget()
    else if (type === FrameType.RUN_UNSAVED || type === FrameType.RUN_CHUNK)
      this.request.keeper?.take(type, detail, text)
    else this.scope.enter(() => this.act(type, id, detail, text))
  }

  private act(type: number, id: number, detail: number, text: string): void {
    if (type === FrameType.RUN_DONE) void this.finish(text, id !== 0)
    else if (type === FrameType.RUN_LOG) this.observation?.log(text)
    else if (type === FrameType.RUN_TRACE) this.observation?.trace(text)
    else this.calls.take(type, id, detail, text)
  }

  private wakeIn(delayMs: number): void {
    const dueMs = this.elapsedMs + delayMs
    const tick = (): void => void this.feed(FrameType.HOST_TICK, 0, 0, '')
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      const wasBlocked = this.elapsedMs > Math.max(dueMs + CATCH_UP_MS, this.request.timeout)
      if (wasBlocked) this.timer = setTimeout(tick, CATCH_UP_MS)
      else tick()
    }, delayMs)
  }

  private forget(): void {
    this.canMove = false
    this.share?.release()
    this.share = undefined
  }

  private release(): void {
    this.forget()
    this.ended = true
    this.detach()
    this.onEnd?.()
  }

  private async finish(json: string, hasPaused: boolean): Promise<void> {
    let outcome: CodeModeOutcome
    try {
      outcome = JSON.parse(json) as CodeModeOutcome
    } catch {
      outcome = { success: false, logs: [], error: { ...UNREADABLE } }
    }
    const { error } = outcome
    const snippet = error?.line && snippetAt(this.request.program, error.line, error.column)
    if (error && snippet) error.snippet = snippet

    if (!this.ended) this.release()
    clearTimeout(this.timer)
    this.request.abortSignal?.removeEventListener('abort', this)
    const { keeper } = this.request
    if (!keeper) this.core.free()
    if (hasPaused) outcome.pending = this.calls.approvals.pending()
    this.scope.close()
    if (error)
      this.signal.abort(namedError('AbortError', `The run ended with ${error.name}: ${error.message}`))
    if (this.completeOutcome) outcome = await this.completeOutcome(outcome)
    const learning =
      this.shapes && applyShapes(this.shapes, outcome, this.plan.checks, this.request.caller.conversation)
    if (learning) await learning
    if (keeper) {
      outcome = await keeper.close(outcome)
      // The core still takes the replies of tools that outlast the run.
      void this.calls
        .settled()
        .then(() => keeper.idle())
        .then(() => this.core.free())
    }
    this.observation?.finish(outcome)
    this.deliver(outcome)
  }
}

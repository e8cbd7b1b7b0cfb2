// One run on the host. The core keeps its record and makes every decision; this joins the core to an engine, the
// calls and the journal's keeper, and outlives any engine.
import { newId, randomHex } from '../base/ids.js'
import { namedError } from '../base/objects.js'
import { type CodeModeError, type CodeModeOutcome, refusal } from '../base/outcome.js'
import { utf8Length } from '../base/text.js'
import { learnShapes } from '../checks/shapes.js'
import { FIRST_NOTICE, Notice } from '../core/constants.js'
import type { CoreRun, RunListener } from '../core/core.js'
import { type FrameSink, FrameType, isLastOfGate, Stop } from '../core/frames.js'
import { Feature, settingsFor } from '../core/settings.js'
import { serialize } from '../values/serialize.js'
import { Calls } from './calls.js'
import { observeRun } from './listeners.js'
import { captureAsyncScope, currentRun } from './nesting.js'
import type { Observation } from './observe/observation.js'
import type { RunPlan, RunRequest } from './plan.js'
import { RunPolicy } from './policy.js'
import { RecordShare } from './record-budget.js'
import { RunSignal } from './signal.js'

/** 32 for the key of the guest's `crypto`, and 12 for `Math.random`. */
const SEED_BYTES = 44
/** A host whose loop was blocked past the timeout first reads for this long what the engine said meanwhile. */
const CATCH_UP_MS = 25

function causeOfAbort(reason: unknown): string {
  if (typeof reason === 'string') return reason
  return reason instanceof Error && reason.name !== 'AbortError' ? reason.message : ''
}

/** A helper process has written parts of what the core gives, and may have written anything. */
function parsed<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json) as Value
  } catch {
    return undefined
  }
}

function featuresOf(plan: RunPlan, { keeper, caller }: RunRequest, isObserved: boolean): number {
  const { traits, screening } = plan
  return (
    (traits?.movesRuns ? Feature.KEEPS_RECORD : 0) |
    (traits?.dormantAfterMs !== undefined ? Feature.GOES_DORMANT : 0) |
    (screening?.hasLabels || screening?.policy ? Feature.TRACES_ORIGINS : 0) |
    (keeper ? Feature.HAS_LEDGER : 0) |
    (keeper?.hasStore ? Feature.HAS_STORE : 0) |
    (keeper?.keepResult && caller.conversation !== undefined ? Feature.SAVES_RESULT : 0) |
    (keeper?.holdsWrites?.(plan) ? Feature.HOLDS_WRITES | (traits ? Feature.HAS_STAND_INS : 0) : 0) |
    (isObserved ? Feature.REPORTS_EVENTS : 0)
  )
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
  readonly policy = new RunPolicy(this)
  readonly core: CoreRun
  /** For the core, and for the gate that a transport opens. */
  readonly settings: Float64Array
  /** How it ends is decided, and it needs its engine no longer. */
  ended = false
  /** Its record is whole, so after `detach` another engine can `attach` and catch up. */
  canMove: boolean
  /** Called once, when `ended` is set. An engine that was still at work has been sent STOP. */
  onEnd: (() => void) | undefined
  /** Called when the run has let its engine go, to wait without one. */
  onDormant: (() => void) | undefined
  /** Called when a dormant run needs an engine again. */
  onWake: (() => void) | undefined
  /** The outcome waits for it, so that it can still add logs. Must not reject. */
  lastWords: (() => Promise<void> | undefined) | undefined

  private readonly startedAt = performance.now()
  private readonly scope = captureAsyncScope(this)
  private readonly calls = new Calls(this)
  private share: RecordShare | undefined
  /** Of EVENT_START, once there has been an engine. */
  private start: string | undefined
  private deliver!: (outcome: CodeModeOutcome) => void
  private toEngine: FrameSink | undefined
  /** The gate's latest report, if shapes are to be learned. */
  private shapes: string | undefined
  private timer: ReturnType<typeof setTimeout> | undefined

  /** The clock starts here. The run may have ended already when this returns. */
  constructor(
    readonly plan: RunPlan,
    readonly request: RunRequest,
  ) {
    const { core, catalog, traits } = plan
    const { keeper, program, timeout, limits, memoryBytes, abortSignal } = request
    this.id = keeper?.runId ?? newId()
    this.journalId = keeper?.journalId ?? this.id
    this.canMove = traits?.movesRuns === true
    if (this.canMove || keeper?.hasStore) this.share = new RecordShare(keeper?.hasStore === true)
    this.outcome = new Promise((resolve) => (this.deliver = resolve))
    this.observation = plan.observers && observeRun(plan.observers, this.id, request)
    const programBytes = utf8Length(program)
    this.settings = settingsFor(limits, {
      timeout,
      memoryBytes,
      programBytes,
      features: featuresOf(plan, request, this.observation !== undefined),
      checks: plan.checks?.flags,
      dormantAfterMs: traits?.dormantAfterMs,
      jobMs: keeper?.jobMs,
      spentMs: this.elapsedMs,
    })
    this.core = core.openRun(catalog.compiledBy(core), this.settings, this.hear)
    this.core.begin(this.id, programBytes > limits.maxProgramBytes ? '' : program)
    keeper?.open(this)
    plan.live?.add(this)
    if (abortSignal?.aborted) this.handleEvent()
    else if (!this.ended) abortSignal?.addEventListener('abort', this)
    this.core.tick()
  }

  get elapsedMs(): number {
    return performance.now() - this.startedAt
  }

  /** Whether its program has had an engine, here or before a resume. */
  get hasStarted(): boolean {
    return this.start !== undefined || this.request.keeper?.isResume === true
  }

  /**
   * An engine has opened a gate with `settings` and has the program. It gets the run's events, from the first.
   * `isRecorded` says that all its time and randomness come from those.
   */
  attach(toEngine: FrameSink, isRecorded = true): void {
    if (this.start === undefined && !this.ended) {
      const seed = randomHex(SEED_BYTES)
      const engine = isRecorded ? this.plan.traits?.engine : undefined
      this.start = [this.request.keeper?.begin(engine, seed) ?? seed, ...this.plan.catalog.builtinNames].join(
        ' ',
      )
    }
    if (this.ended) return toEngine(FrameType.STOP, 0, Stop.ABORT, '')
    this.toEngine = toEngine
    this.core.attach(this.start!)
  }

  /** Stops the engine, if it is still at work, and sends it nothing more. */
  detach(): void {
    this.dropEngine()
    this.core.detach()
  }

  /** Takes the gate's frames. */
  readonly receive: FrameSink = (type, id, detail, text) => {
    if (!this.toEngine) return
    if (type >= FrameType.STOP)
      return this.stop(Stop.ENGINE, `it sent a frame of type ${type}, which it may not`)
    if (type === FrameType.GATE_OVERSIZED) return this.request.keeper?.keepResult?.(text)
    if (type === FrameType.GATE_SHAPES && this.plan.checks?.learn) this.shapes = text
    if (isLastOfGate(type)) this.toEngine = undefined
    this.countInRecord(text)
    this.core.receive(type, id, detail, text)
  }

  /** `reason` is a `Stop`. No further tool starts. */
  stop(reason: number, cause = ''): void {
    this.core.stop(reason, cause)
  }

  /** For a shutdown. */
  interrupt(cause: string): void {
    this.core.interrupt(cause)
  }

  /** Others wait for a place. True if the run has gone dormant at once; otherwise it may do so shortly. */
  yieldEngine(): boolean {
    if (!this.toEngine) return false
    this.core.yield()
    return !this.toEngine && !this.ended
  }

  /** Ends the run with an error that the program cannot catch. */
  fail(error: CodeModeError): void {
    this.core.fail(serialize(error) as string)
  }

  warn(warning: string): void {
    this.core.warn(warning)
  }

  /** Says what the run waits for while it has no engine: a `Wait`. At first that is a queue. */
  waitsFor(wait: number): void {
    this.core.wait(0, wait)
  }

  /** For a text that the core is about to be given. */
  countInRecord(text: string): void {
    if (this.share?.add(text.length) === false) this.core.forget()
  }

  /** The caller has had its answer, so it can neither abort the run nor be asked anything. */
  leaveCaller(): void {
    const { abortSignal, caller } = this.request
    abortSignal?.removeEventListener('abort', this)
    const channels = { approver: undefined, onSignal: undefined, mcpClient: undefined, isAway: undefined }
    this.request.caller = { ...caller, ...channels }
  }

  /** The caller's abort. */
  handleEvent(): void {
    this.stop(Stop.ABORT, causeOfAbort(this.request.abortSignal?.reason))
  }

  private readonly hear: RunListener = (extra, type, id, detail, text) => {
    const notice = type - FIRST_NOTICE
    if (notice < 0) this.toEngine?.(type, id, detail, text)
    else if (notice === Notice.TICK) this.tickIn(id)
    else if (notice === Notice.RELEASE) this.release()
    else if (notice === Notice.FORGOT) this.forget()
    else if (notice === Notice.DORMANT) this.goDormant()
    else if (notice === Notice.WAKE) this.onWake?.()
    else if (notice === Notice.UNSAVED) this.request.keeper?.save(detail !== 0)
    else if (notice === Notice.UNATTENDED) this.request.keeper?.unattend?.()
    else if (notice === Notice.NEEDS_LEDGER) this.request.keeper?.openLedger()
    else this.scope.enter(() => this.act(notice, id, detail, extra, text))
  }

  /** The notices that lead to the user's code, which runs in the async context of the caller. */
  private act(notice: number, id: number, detail: number, extra: number, text: string): void {
    if (notice === Notice.ENDED) void this.finish(detail !== 0, text)
    else if (notice === Notice.LOG) this.observation?.log(text)
    else this.calls.take(notice, id, detail, extra, text)
  }

  private tickIn(delayMs: number): void {
    const dueMs = this.elapsedMs + delayMs
    const tick = (): void => this.core.tick()
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      const wasBlocked = this.elapsedMs > Math.max(dueMs + CATCH_UP_MS, this.request.timeout)
      if (wasBlocked) this.timer = setTimeout(tick, CATCH_UP_MS)
      else tick()
    }, delayMs)
  }

  private dropEngine(): void {
    const { toEngine } = this
    this.toEngine = undefined
    toEngine?.(FrameType.STOP, 0, Stop.ABORT, '')
  }

  private goDormant(): void {
    this.dropEngine()
    this.onDormant?.()
  }

  private forget(): void {
    this.canMove = false
    this.share?.release()
    this.share = undefined
  }

  private release(): void {
    this.forget()
    this.ended = true
    this.dropEngine()
    this.onEnd?.()
  }

  private async finish(needsChunk: boolean, errorJson: string): Promise<void> {
    const { core, plan, observation } = this
    const { keeper, caller, abortSignal } = this.request
    if (!this.ended) this.release()
    clearTimeout(this.timer)
    abortSignal?.removeEventListener('abort', this)
    if (plan.observers?.onTrace) observation?.trace(core.trace())
    this.calls.addLastWarnings()
    this.scope.close()
    if (errorJson !== '') {
      const { name = 'EngineError', message = '' } = parsed<CodeModeError>(errorJson) ?? {}
      this.signal.abort(namedError('AbortError', `The run ended with ${name}: ${message}`))
    }
    // Each is awaited only if there is something to wait for, since most runs have nothing.
    const lastWords = this.lastWords?.()
    if (lastWords) await lastWords
    const learning = this.shapes && learnShapes(this.shapes, plan.checks, caller.conversation)
    if (learning) await learning
    const closing = keeper?.close(needsChunk)
    if (closing) await closing
    const outcome =
      parsed<CodeModeOutcome>(core.outcome()) ??
      refusal('EngineError', 'The engine failed: it sent broken JSON')
    if (needsChunk) void this.freeAfterLateReplies()
    else core.free()
    observation?.finish(outcome)
    this.deliver(outcome)
  }

  private async freeAfterLateReplies(): Promise<void> {
    await this.calls.writesSettled()
    await this.request.keeper?.idle?.()
    this.core.free()
  }
}

// Keeps a run that may outlast its caller. Every change of its status carries the wake-ups that follow from it, so
// whatever becomes of this host, some host will come back to the run.
import { type CodeModeOutcome } from '../base/outcome.js'
import type { Amendment } from '../durable/journal.js'
import { type Keeping, RunKeeper } from '../durable/run-keeper.js'
import { fromStore } from '../durable/store-errors.js'
import { attendedRuns } from '../durable/guards.js'
import type { Run } from '../run/run.js'
import type { RunChange } from '../stores/store.js'
import { errand, errandKey, type JobSynopsis } from './errands.js'
import type { LiveJobs } from './live-jobs.js'
import type { JobSettings } from './options.js'

/** How long past its timeout a caller waits for the store to take the job. */
const STORING_MS = 10_000

export class JobKeeper extends RunKeeper {
  readonly jobMs: number
  /** The caller has been told that the run goes on, or there never was one. So `onOutcome` is to hear of the end. */
  private hasNoCaller: boolean
  private tellCaller: ((outcome: CodeModeOutcome) => void) | undefined
  private onStored: (() => void) | undefined

  constructor(
    keeping: Keeping,
    private readonly settings: JobSettings,
    private readonly live: LiveJobs,
  ) {
    super(keeping)
    this.jobMs = settings.maxMs
    this.hasNoCaller = keeping.caller.isUnattended === true
    keeping.journal.amend = (runs) => this.amend(runs)
  }

  override open(run: Run): void {
    super.open(run)
    this.live.add(run, this.keeping.scope)
    if (!this.hasNoCaller) return
    run.core.unattend()
    this.onStored = () => this.answerCaller()
    if (this.isResume) return
    // The first event makes a record that can be stored, without a wait for an engine.
    run.attach(() => {})
    run.detach()
  }

  unattend(): void {
    const storing = fromStore(() => new Promise<void>((resolve) => (this.onStored = resolve)), STORING_MS)
    void this.run.outcome.then(() => this.onStored?.())
    storing.then(
      () => this.answerCaller(),
      (error: Error) => this.failWith(error),
    )
  }

  answer(outcome: Promise<CodeModeOutcome>): Promise<CodeModeOutcome> {
    return Promise.race([outcome, new Promise<CodeModeOutcome>((resolve) => (this.tellCaller = resolve))])
  }

  protected override noteStored(): void {
    if (this.hasNoCaller) attendedRuns.delete(this.runId)
    this.onStored?.()
  }

  /** A run that has just parked or ended gives its own outcome, once the store has that. */
  private answerCaller(): void {
    const { run } = this
    this.onStored = undefined
    if (run.ended) return
    this.hasNoCaller = true
    attendedRuns.delete(this.runId)
    run.leaveCaller()
    this.tellCaller?.(JSON.parse(run.core.progress()) as CodeModeOutcome)
  }

  private amend(runs: RunChange[]): Amendment {
    const { runId, keeping } = this
    const own = runs.find((change) => change.runId === runId)
    if (!own) return { runs }
    const summary = own.summary as JobSynopsis
    // Its recovery will reach the same end, and then there is an outcome to tell of.
    if (summary.isEndLost && this.hasNoCaller) return { runs: [] }
    const removeWakeUps = runs.map((change) => errandKey('run', change.runId))
    if (own.status === 'waiting')
      return { runs, removeWakeUps, wakeUps: [errand('run', runId, summary.wakeAt)] }
    if (own.status !== 'running') {
      const tells = this.hasNoCaller && this.settings.onOutcome !== undefined
      return { runs, removeWakeUps, wakeUps: tells ? [errand('outcome', runId)] : [] }
    }
    const { tries, triedAt }: JobSynopsis = (this.isResume && keeping.sequel!.chain.run.summary) || {}
    const isHandedOver = this.run.plan.live?.isDraining === true
    own.summary = {
      ...summary,
      isJob: true,
      tries,
      triedAt,
      ...(isHandedOver && { isHandedOver, error: undefined }),
    }
    const isLeft = summary.error !== undefined
    return {
      runs,
      removeWakeUps,
      wakeUps: [errand('run', runId, isLeft ? 0 : Date.now() + keeping.store.leaseMs)],
    }
  }
}

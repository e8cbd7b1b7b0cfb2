// What a code mode has under way, so that it can drain, or erase a conversation.
import { withinTimeout } from '../base/timeout.js'
import { Stop } from '../core/frames.js'
import type { Run } from './run.js'

const SHUTTING_DOWN = 'its host is shutting down'
export const DRAINING = {
  name: 'BusyError',
  message: 'Nothing ran, as this host is shutting down. Try again shortly.',
}

const ERASED = { name: 'StoreError', message: 'The run was ended, as its conversation has been erased.' }

export class LiveRuns {
  isDraining = false
  private readonly runs = new Set<Run>()
  private readonly undos = new Set<Promise<unknown>>()

  add(run: Run): void {
    this.runs.add(run)
    void run.outcome.then(() => this.runs.delete(run))
    if (this.isDraining) run.fail(DRAINING)
  }

  /** A drain waits for it. */
  addUndo<Report>(undo: Promise<Report>): Promise<Report> {
    this.undos.add(undo)
    return undo.finally(() => this.undos.delete(undo))
  }

  /** Ends them at once, without waiting for their writes, since one of those may be what erases. */
  endRunsOf(conversation: string): Promise<unknown>[] {
    const runs = [...this.runs].filter((run) => run.request.caller.conversation === conversation)
    for (const run of runs) {
      run.fail(ERASED)
      run.stop(Stop.ABORT)
    }
    return runs.map((run) => run.outcome)
  }

  async idle(): Promise<void> {
    while (this.runs.size > 0) await Promise.all([...this.runs].map((run) => run.outcome))
  }

  /** Resolves once every run has ended here, and the store has heard of that. */
  async drain(graceMs: number): Promise<void> {
    this.isDraining = true
    const runs = [...this.runs]
    for (const run of runs) run.core.drain(graceMs, SHUTTING_DOWN)
    const undos = withinTimeout(graceMs, undefined, () => Promise.allSettled(this.undos))
    await Promise.allSettled([undos, ...runs.map((run) => run.outcome)])
  }
}

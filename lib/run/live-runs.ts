// The runs that a code mode has under way, so that it can drain.
import type { Run } from './run.js'

const SHUTTING_DOWN = 'its host is shutting down'
export const DRAINING = {
  name: 'BusyError',
  message: 'Nothing ran, as this host is shutting down. Try again shortly.',
}

export class LiveRuns {
  isDraining = false
  private readonly runs = new Set<Run>()

  add(run: Run): void {
    this.runs.add(run)
    void run.outcome.then(() => this.runs.delete(run))
    if (this.isDraining) run.fail(DRAINING)
  }

  async idle(): Promise<void> {
    while (this.runs.size > 0) await Promise.all([...this.runs].map((run) => run.outcome))
  }

  /** Resolves once every run has ended here, and the store has heard of that. */
  async drain(graceMs: number): Promise<void> {
    this.isDraining = true
    const runs = [...this.runs]
    for (const run of runs) run.core.drain(graceMs, SHUTTING_DOWN)
    await Promise.all(runs.map((run) => run.outcome))
  }
}

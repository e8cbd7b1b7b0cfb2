import { MIB } from '../../base/limits.js'
import { checkOptionNames } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import { CLOSED, type CodeModeTransport, type TransportRunOptions } from '../contract.js'
import { runOn } from '../run-on.js'
import { memoryLimitOption } from '../memory-option.js'
import { SCHEDULED } from '../scheduler/engine.js'
import type { TransportStats } from '../scheduler/metrics.js'
import type { Scheduler } from '../scheduler/scheduler.js'
import { hasSnapshotFlag } from './snapshot-flag.js'
import { sharedScheduler } from './threads.js'

export interface IsolatedVmCodeModeTransportOptions {
  /** The memory of one run, at least 8. Default 128. */
  memoryLimitMb?: number
}

const OWNER = 'IsolatedVmCodeModeTransport'

/** Runs each program in a fresh V8 isolate, on a thread of this process. Needs `node --no-node-snapshot`. */
export class IsolatedVmCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = false
  /** @internal */
  readonly traits: TransportTraits
  /** @internal */
  readonly core = loadCore
  private readonly scheduler: Scheduler
  private readonly live = new Set<Run>()

  constructor(options: IsolatedVmCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, ['memoryLimitMb'])
    const memoryLimitMb = memoryLimitOption(OWNER, options.memoryLimitMb)
    if (!hasSnapshotFlag()) {
      throw new Error(
        `${OWNER} needs Node to be started with --no-node-snapshot. Add that flag to the command or to ` +
          'NODE_OPTIONS, or use ProcessCodeModeTransport, which needs no flag.',
      )
    }
    this.traits = { engine: 'v8', memoryLimitMb, ...SCHEDULED }
    const memoryBytes = memoryLimitMb * MIB
    this.scheduler = sharedScheduler(requireAddon(OWNER), memoryBytes)
    if (this.scheduler.fleet.size === 0) this.scheduler.fleet.warmUp()
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run): void {
    if (run.ended) return
    this.live.add(run)
    void run.outcome.then(() => this.live.delete(run))
    this.scheduler.submit(run)
  }

  /** The load at this moment, of all such transports with this `memoryLimitMb`. They have no helpers. */
  stats(): TransportStats {
    return { ...this.scheduler.stats(), helpers: 0 }
  }

  /** Interrupts its runs, and frees the spare isolates unless others need them. A later run makes new ones. */
  async close(): Promise<void> {
    const runs = [...this.live]
    for (const run of runs) run.interrupt(CLOSED)
    const { live, dormant, waiting } = this.scheduler.stats()
    if (live + dormant + waiting === 0) await this.scheduler.close()
    await Promise.all(runs.map((run) => run.outcome))
  }
}

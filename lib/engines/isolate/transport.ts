import { MIB } from '../../base/limits.js'
import { checkOptionNames } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { Stop } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../handover.js'
import { memoryLimitOption } from '../memory-option.js'
import type { TransportStats } from '../scheduler/metrics.js'
import { hasSnapshotFlag } from './snapshot-flag.js'
import { IsolateThreads } from './threads.js'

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
  private readonly threads: IsolateThreads
  private readonly live = new Set<Run>()
  private joined = false

  constructor(options: IsolatedVmCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, ['memoryLimitMb'])
    const memoryLimitMb = memoryLimitOption(OWNER, options.memoryLimitMb)
    if (!hasSnapshotFlag()) {
      throw new Error(
        `${OWNER} needs Node to be started with --no-node-snapshot. Add that flag to the command or to ` +
          'NODE_OPTIONS, or use ProcessCodeModeTransport, which needs no flag.',
      )
    }
    this.traits = { engine: 'v8', memoryLimitMb }
    const memoryBytes = memoryLimitMb * MIB
    this.threads = IsolateThreads.shared(requireAddon(OWNER), memoryBytes)
    this.join()
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run): void {
    if (run.ended) return
    this.join()
    this.live.add(run)
    void run.outcome.then(() => this.live.delete(run))
    this.threads.admission.submit(run)
  }

  /** The load at this moment, of all such transports with this `memoryLimitMb`. They have no helpers. */
  stats(): TransportStats {
    return this.threads.admission.stats()
  }

  /** Ends the runs under way with `AbortError`, and frees the spare isolates. A later run makes new ones. */
  async close(): Promise<void> {
    const runs = [...this.live]
    for (const run of runs) run.stop(Stop.ABORT, 'the transport was closed')
    if (this.joined) this.threads.leave()
    this.joined = false
    await Promise.all(runs.map((run) => run.outcome))
  }

  private join(): void {
    if (!this.joined) this.threads.join()
    this.joined = true
  }
}

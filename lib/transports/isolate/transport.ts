import { MIB } from '../../base/limits.js'
import { checkOptionNames } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { Stop } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { HostRun } from '../host-run.js'
import { memoryLimitOption } from '../memory-option.js'
import { hasSnapshotFlag } from './snapshot-flag.js'
import { IsolateEngine } from './threads.js'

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
  readonly alertEngine = (): void => this.engine.alert()
  private readonly memoryBytes: number
  private readonly engine: IsolateEngine
  private readonly live = new Set<HostRun>()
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
    this.memoryBytes = memoryLimitMb * MIB
    this.engine = IsolateEngine.shared(requireAddon(OWNER), this.memoryBytes)
    this.join()
  }

  async run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    const run = new HostRun(options)
    if (options.abortSignal?.aborted) {
      run.connect((_type, _id, reason, cause) =>
        run.stopWithoutCore(loadCore(), this.memoryBytes, reason, cause),
      )
    } else {
      this.join()
      this.engine.start(run, () => this.live.delete(run))
      this.live.add(run)
    }
    return await run.outcome
  }

  /** Ends the runs under way with `AbortError`, and frees the spare isolates. A later run makes new ones. */
  async close(): Promise<void> {
    const runs = [...this.live]
    for (const run of runs) run.stop(Stop.ABORT, 'the transport was closed')
    if (this.joined) this.engine.leave()
    this.joined = false
    await Promise.all(runs.map((run) => run.outcome))
  }

  private join(): void {
    if (!this.joined) this.engine.join()
    this.joined = true
  }
}

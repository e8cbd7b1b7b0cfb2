import { DEFAULT_MEMORY_LIMIT_MB, MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { loadWasmCore } from '../../core/wasm.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../run-on.js'
import { defaultMemoryBudget } from '../scheduler/budget.js'
import { coreCount } from '../scheduler/cores.js'
import { SCHEDULED } from '../scheduler/engine.js'
import type { TransportStats } from '../scheduler/metrics.js'
import { Scheduler } from '../scheduler/scheduler.js'
import { workerPlacement } from './placement.js'
import type { WorkerHandle } from './worker-handle.js'

export interface QuickJsCodeModeTransportOptions {
  /** The heap of one run, from 8 to 2,000. Default 128. */
  memoryLimitMb?: number
  /** The stack of one run, from 16 KiB to 16 MiB. A browser may allow less. Default 1 MiB. */
  maxStackSizeBytes?: number
}

const OWNER = 'QuickJsCodeModeTransport'
const MEMORY_RULE = { fallback: DEFAULT_MEMORY_LIMIT_MB, min: 8, max: 2000 }
const STACK_RULE = { fallback: MIB, min: 16 * 1024, max: 16 * MIB }
/** A program that loops holds its worker to the end, so more are added for those that wait behind it. */
const PLACES = { runs: 32, runsWhenStalled: 256 }

/** Runs each program in a fresh QuickJS runtime, in WebAssembly, in a worker. Needs no addon and no flag. */
export class QuickJsCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = false
  /** @internal */
  readonly traits: TransportTraits
  /** @internal */
  readonly core = loadWasmCore
  private readonly scheduler: Scheduler<WorkerHandle>

  constructor(options: QuickJsCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, ['memoryLimitMb', 'maxStackSizeBytes'])
    const memoryLimitMb = integerOption(OWNER, 'memoryLimitMb', options.memoryLimitMb, MEMORY_RULE)
    const maxStackSizeBytes = integerOption(OWNER, 'maxStackSizeBytes', options.maxStackSizeBytes, STACK_RULE)
    this.traits = { engine: 'quickjs', memoryLimitMb, ...SCHEDULED, takesRegion: true }
    const memoryBytes = memoryLimitMb * MIB
    this.scheduler = new Scheduler(workerPlacement({ memoryBytes, maxStackSizeBytes }), {
      ...PLACES,
      memoryBytes: defaultMemoryBudget(),
      cores: coreCount(),
    })
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run): void {
    this.scheduler.submit(run)
  }

  /** The load at this moment. The memory is an estimate. */
  stats(): TransportStats {
    return this.scheduler.stats()
  }

  /** Interrupts the runs under way, and ends the workers. A later run starts a new worker. */
  close(): Promise<void> {
    return this.scheduler.close()
  }
}

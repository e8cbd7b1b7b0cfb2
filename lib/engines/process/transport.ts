import { MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { HELPER_SEATS } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../run-on.js'
import { memoryLimitOption } from '../memory-option.js'
import { defaultMemoryBudget } from '../scheduler/budget.js'
import { coreCount } from '../scheduler/cores.js'
import { SCHEDULED } from '../scheduler/engine.js'
import type { TransportStats } from '../scheduler/metrics.js'
import { Scheduler } from '../scheduler/scheduler.js'
import type { Helper } from './helper.js'
import { HelperPlacement, type PoolSize } from './placement.js'

export interface ProcessCodeModeTransportOptions {
  /** The memory of one run, at least 8. Default 128. */
  memoryLimitMb?: number
  /** Helper processes. Default: one for each core. */
  maxProcesses?: number
  /** Runs that share a helper, at most 2,048. With 1, no two programs are ever in a process together. */
  runsPerProcess?: number
  /** Runs that have an isolate at once; the rest wait. Nested and dormant runs do not count. Default 2,048. */
  maxRuns?: number
  /** Of all helpers together, at least 64. Default: half of the machine's memory, or of the container's. */
  maxMemoryMb?: number
}

export interface ProcessTransportStats extends TransportStats {
  /** How many times so far a run has gone on in another helper. */
  moved: number
  /** What the helpers have tried and been refused by the kernel. Empty where there is no filter, or no helper. */
  refused: ('files' | 'sockets' | 'programs' | 'signals')[]
}

const OWNER = 'ProcessCodeModeTransport'
const OPTIONS = ['memoryLimitMb', 'maxProcesses', 'runsPerProcess', 'maxRuns', 'maxMemoryMb']
const DEFAULT_MAX_RUNS = 2048
/** The other seats are for nested runs, and for guests that are still unwinding. */
const MAX_RUNS_PER_PROCESS = HELPER_SEATS / 2
/** For helpers that take few runs each, unless the user asks for more. */
const MANY_PROCESSES = 16

function sizeOf(options: ProcessCodeModeTransportOptions, memoryBytes: number): PoolSize {
  const read = (
    name: keyof typeof options,
    fallback: number,
    range: { min?: number; max?: number } = {},
  ): number => integerOption(OWNER, name, options[name], { fallback, min: 1, ...range })

  const runsPerProcess = read('runsPerProcess', MAX_RUNS_PER_PROCESS, {
    max: MAX_RUNS_PER_PROCESS,
  })
  const maxRuns = read('maxRuns', DEFAULT_MAX_RUNS)
  const needed = Math.min(Math.ceil(maxRuns / runsPerProcess), options.maxRuns ? Infinity : MANY_PROCESSES)
  const maxProcesses = read('maxProcesses', Math.max(coreCount(), needed))
  const budgetBytes = read('maxMemoryMb', defaultMemoryBudget() / MIB, { min: 64 }) * MIB
  return { maxProcesses, runsPerProcess, maxRuns, budgetBytes, memoryBytes }
}

/** Runs each program in a fresh V8 isolate, in a warm helper process that can be killed. Needs no flag. */
export class ProcessCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = false
  /** @internal */
  readonly traits: TransportTraits
  /** @internal */
  readonly core = loadCore
  /** @internal */
  readonly scheduler: Scheduler<Helper>

  constructor(options: ProcessCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, OPTIONS)
    const memoryLimitMb = memoryLimitOption(OWNER, options.memoryLimitMb)
    this.traits = { engine: 'v8', memoryLimitMb, ...SCHEDULED, takesRegion: true }
    const memoryBytes = memoryLimitMb * MIB
    const size = sizeOf(options, memoryBytes)
    this.scheduler = new Scheduler(new HelperPlacement(requireAddon(OWNER), size), {
      runs: Math.min(size.maxRuns, size.maxProcesses * size.runsPerProcess),
      memoryBytes: size.budgetBytes,
      // With one run in each helper, the user has said how many may compute.
      cores: size.runsPerProcess > 1 ? coreCount() : undefined,
    })
    // It boots while the application sets itself up.
    this.scheduler.fleet.warmUp()
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run): void {
    this.scheduler.submit(run)
  }

  /** The load at this moment. */
  stats(): ProcessTransportStats {
    const { fleet, moved } = this.scheduler
    const [first, ...others] = fleet.engines.filter(({ state }) => state === 'open')
    const refused =
      first?.refusals.filter((one) => others.every(({ refusals }) => refusals.includes(one))) ?? []
    return { ...this.scheduler.stats(), moved, refused }
  }

  /** Interrupts the runs under way, and ends the helpers. A later run starts a new one. */
  close(): Promise<void> {
    return this.scheduler.close()
  }
}

import { availableParallelism } from 'node:os'
import { MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { HELPER_SEATS } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../handover.js'
import { memoryLimitOption } from '../memory-option.js'
import { defaultMemoryBudget } from '../scheduler/budget.js'
import type { TransportStats } from '../scheduler/metrics.js'
import { HelperPool, type PoolSize } from './pool.js'

export interface ProcessCodeModeTransportOptions {
  /** The memory of one run, at least 8. Default 128. */
  memoryLimitMb?: number
  /** Helper processes. Default: one for each core. If it is the only size given, each takes one run at a time. */
  maxProcesses?: number
  /** Runs that share a helper, at most 2,048. With 1, no two programs are ever in a process together. */
  runsPerProcess?: number
  /** Runs at once; the rest wait. Nested runs and runs that await approval do not count. Default 2,048. */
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
/** The other seats are for nested runs and runs that await approval. */
const MAX_RUNS_PER_PROCESS = HELPER_SEATS / 2
/** For helpers that take few runs each, unless the user asks for more. */
const MANY_PROCESSES = 16

function sizeOf(options: ProcessCodeModeTransportOptions, memoryBytes: number): PoolSize {
  const read = (
    name: keyof typeof options,
    fallback: number,
    range: { min?: number; max?: number } = {},
  ): number => integerOption(OWNER, name, options[name], { fallback, min: 1, ...range })
  const isGiven = (name: keyof typeof options): boolean => options[name] !== undefined

  const oneEach = isGiven('maxProcesses') && !isGiven('maxRuns')
  const runsPerProcess = read('runsPerProcess', oneEach ? 1 : MAX_RUNS_PER_PROCESS, {
    max: MAX_RUNS_PER_PROCESS,
  })
  const maxRuns = read('maxRuns', oneEach ? Infinity : DEFAULT_MAX_RUNS)
  const needed = Math.min(Math.ceil(maxRuns / runsPerProcess), isGiven('maxRuns') ? Infinity : MANY_PROCESSES)
  const maxProcesses = read('maxProcesses', Math.max(availableParallelism(), needed))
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
  private readonly pool: HelperPool

  constructor(options: ProcessCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, OPTIONS)
    const memoryLimitMb = memoryLimitOption(OWNER, options.memoryLimitMb)
    this.traits = { engine: 'v8', memoryLimitMb, movesRuns: true }
    const memoryBytes = memoryLimitMb * MIB
    const size = sizeOf(options, memoryBytes)
    this.pool = new HelperPool(requireAddon(OWNER), size)
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run): void {
    if (!run.ended) this.pool.submit(run)
  }

  /** The load at this moment. */
  stats(): ProcessTransportStats {
    const { admission, moved, refusals } = this.pool
    return { ...admission.stats(), moved, refused: refusals }
  }

  /** Ends the runs under way with `AbortError`, and the helpers. A later run starts a new one. */
  close(): Promise<void> {
    return this.pool.close('the transport was closed')
  }
}

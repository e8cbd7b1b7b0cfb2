import { MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { loadCore } from '../../core/load.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { memoryLimitOption } from '../memory-option.js'
import { HelperPool } from './pool.js'
import { claimRun } from '../handover.js'

export interface ProcessCodeModeTransportOptions {
  /** The memory of one run, at least 8. Default 128. */
  memoryLimitMb?: number
  /** Runs at once; the rest wait. Nested runs and runs that await approval do not count. Default 16. */
  maxProcesses?: number
}

const OWNER = 'ProcessCodeModeTransport'

/** Runs each program in a fresh V8 isolate, in a warm helper process that can be killed. Needs no flag. */
export class ProcessCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = false
  /** @internal */
  readonly traits: TransportTraits
  private readonly memoryBytes: number
  private readonly pool: HelperPool

  constructor(options: ProcessCodeModeTransportOptions = {}) {
    checkOptionNames(OWNER, options, ['memoryLimitMb', 'maxProcesses'])
    const memoryLimitMb = memoryLimitOption(OWNER, options.memoryLimitMb)
    const maxProcesses = integerOption(OWNER, 'maxProcesses', options.maxProcesses, { fallback: 16, min: 1 })
    this.traits = { engine: 'v8', memoryLimitMb }
    this.memoryBytes = memoryLimitMb * MIB
    this.pool = new HelperPool(requireAddon(OWNER), this.memoryBytes, maxProcesses)
  }

  async run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    const run = claimRun(options, { core: loadCore, memoryBytes: this.memoryBytes })
    if (!run.ended) this.pool.submit(run)
    return run.outcome
  }

  /** Ends the runs under way with `AbortError`, and the helpers. A later run starts a new one. */
  close(): Promise<void> {
    return this.pool.close('the transport was closed')
  }
}

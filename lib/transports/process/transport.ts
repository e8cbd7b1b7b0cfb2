import { AsyncLocalStorage } from 'node:async_hooks'
import { MIB } from '../../base/limits.js'
import { checkOptionNames, integerOption } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { requireAddon } from '../../core/addon.js'
import { loadCore } from '../../core/load.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { memoryLimitOption } from '../memory-option.js'
import { RemoteRun } from '../remote-run.js'
import { HelperPool, type Nest } from './pool.js'

export interface ProcessCodeModeTransportOptions {
  /** The memory of one run, at least 8. Default 128. */
  memoryLimitMb?: number
  /** Runs at once; the rest wait. Nested runs and runs that await approval do not count. Default 16. */
  maxProcesses?: number
}

const OWNER = 'ProcessCodeModeTransport'
const nests = new AsyncLocalStorage<Nest>()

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
    const nest: Nest = { running: 0 }
    // A run calls its tools in the context in which it was made.
    const run = nests.run(nest, () => new RemoteRun(options, this.memoryBytes, loadCore))
    if (run.host.ended) return run.host.outcome
    run.host.catalog.compiledBy(loadCore()) // Throws here what would otherwise end a helper.
    nest.run = run
    this.pool.submit(run, nests.getStore())
    const outcome = await run.host.outcome
    nest.run = undefined // A timer or socket that a tool made may keep the context for long.
    return outcome
  }

  /** Ends the runs under way with `AbortError`, and the helpers. A later run starts a new one. */
  close(): Promise<void> {
    return this.pool.close('the transport was closed')
  }
}

import { describeValue } from '../../base/options.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { isSandbox } from './providers/contract.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../run-on.js'
import { stdinLauncher } from './launch.js'
import { SandboxRuns, type SandboxTransportOptions } from './runs.js'

export type StdioCodeModeTransportOptions = SandboxTransportOptions

const OWNER = 'StdioCodeModeTransport'

/** Runs each program with `node` in the given sandbox, which is all the isolation that there is. */
export class StdioCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = true
  /** @internal */
  readonly traits: TransportTraits
  /** @internal */
  readonly core = loadCore
  private readonly runs: SandboxRuns

  constructor(options: StdioCodeModeTransportOptions = {}) {
    this.runs = new SandboxRuns(OWNER, options)
    this.traits = this.runs.traits
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run, sandbox: unknown): Promise<void> {
    if (sandbox === undefined || sandbox === null) {
      throw new TypeError(
        `${OWNER} requires a sandbox. Pass one to createCodeMode({ tools, sandbox }), or run the agent in a ` +
          'workspace that has one. new LocalSandbox() runs programs on the host, and isolates nothing.',
      )
    }
    if (!isSandbox(sandbox)) {
      throw new TypeError(
        `${OWNER} requires a sandbox that can start processes (sandbox.processes.spawn), got ${describeValue(sandbox)} without it`,
      )
    }
    return this.runs.carry(run, stdinLauncher(sandbox))
  }

  /** Interrupts the runs in progress and kills their processes. The sandbox stays as it is. */
  close(): Promise<void> {
    return this.runs.close()
  }
}

import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TransportTraits } from '../../base/traits.js'
import { isSandbox } from './providers/contract.js'
import { E2BSandbox } from './providers/e2b.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { CodeModeTransport, TransportRunOptions } from '../contract.js'
import { runOn } from '../run-on.js'
import { fileLauncher, type Launcher, stdinLauncher } from './launch.js'
import { SandboxRuns, type SandboxTransportOptions } from './runs.js'

export type E2BCodeModeTransportOptions = SandboxTransportOptions

const OWNER = 'E2BCodeModeTransport'

function launcherFor(sandbox: unknown): Launcher {
  if (sandbox instanceof E2BSandbox) return fileLauncher(sandbox)
  // Mastra's class of the same name.
  if (isSandbox(sandbox) && sandbox.provider === 'e2b') return stdinLauncher(sandbox)
  // Any other would run the program with less isolation than this transport's name promises.
  const other =
    sandbox === undefined || sandbox === null ? '' : ' For another kind, use StdioCodeModeTransport.'
  throw new TypeError(
    `${OWNER} requires a sandbox that is an E2BSandbox: createCodeMode({ tools, sandbox: new E2BSandbox() }, transport).${other}`,
  )
}

/** Runs each program with `node` in the micro-VM of an `E2BSandbox`, which it starts if need be. */
export class E2BCodeModeTransport implements CodeModeTransport {
  readonly requiresSandbox = true
  /** @internal */
  readonly traits: TransportTraits
  /** @internal */
  readonly core = loadCore
  private readonly runs: SandboxRuns

  constructor(options: E2BCodeModeTransportOptions = {}) {
    this.runs = new SandboxRuns(OWNER, options)
    this.traits = this.runs.traits
  }

  run(options: TransportRunOptions): Promise<CodeModeOutcome> {
    return runOn(this, options)
  }

  /** @internal */
  carry(run: Run, sandbox: unknown): Promise<void> {
    return this.runs.carry(run, launcherFor(sandbox))
  }

  /** Interrupts the runs in progress. The VM lives on until `sandbox.stop()` or its expiry. */
  close(): Promise<void> {
    return this.runs.close()
  }
}

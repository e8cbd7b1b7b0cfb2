// The transport of a code mode that was given none.
import { addonProblem } from '../core/addon.js'
import type { Carrier, CodeModeTransport } from '../engines/contract.js'
import { ProcessCodeModeTransport } from '../engines/process/transport.js'
import { StdioCodeModeTransport } from '../engines/sandbox/transport.js'
import type { Run } from '../run/run.js'
import lateQuickJs from './late-quickjs.cjs'

let stdio: CodeModeTransport | undefined
let isolated: CodeModeTransport | undefined

function quickJs(problem: string): CodeModeTransport & Carrier {
  process.emitWarning(`Code mode uses QuickJS, which is slower, because ${problem}`, 'CodeModeWarning')
  return new (lateQuickJs().QuickJsCodeModeTransport)()
}

/** That no helper can start shows only once code modes hold the transport, so it changes engines in place. */
class HelpersOrQuickJs extends ProcessCodeModeTransport {
  private fallback: Carrier | undefined

  constructor() {
    super()
    this.scheduler.fallBack = (run, cause) => {
      this.fallback ??= quickJs(cause)
      Object.assign(this.traits, this.fallback.traits)
      this.carry(run)
    }
  }

  override carry(run: Run): void {
    if (this.fallback) void this.fallback.carry(run, undefined)
    else super.carry(run)
  }
}

export function defaultTransport(sandbox: unknown): CodeModeTransport {
  if (sandbox) return (stdio ??= new StdioCodeModeTransport())
  if (isolated) return isolated
  const problem = addonProblem()
  return (isolated = problem === undefined ? new HelpersOrQuickJs() : quickJs(problem))
}

// The transport of a code mode that was given none.
import { addonProblem, requireAddon } from '../core/addon.js'
import type { CodeModeTransport } from '../engines/contract.js'
import { hasSnapshotFlag } from '../engines/isolate/snapshot-flag.js'
import { IsolatedVmCodeModeTransport } from '../engines/isolate/transport.js'
import { ProcessCodeModeTransport } from '../engines/process/transport.js'
import { StdioCodeModeTransport } from '../engines/sandbox/transport.js'
import lateQuickJs from './late-quickjs.cjs'

let stdio: CodeModeTransport | undefined
let isolated: CodeModeTransport | undefined

function warn(message: string): void {
  process.emitWarning(message, 'CodeModeWarning')
}

/** In process, until the process has lost too much to earlier runs. */
function inProcessWhileSafe(): CodeModeTransport {
  const addon = requireAddon('codemode-isolate')
  const inProcess = new IsolatedVmCodeModeTransport()
  let helpers: ProcessCodeModeTransport | undefined
  return {
    requiresSandbox: false,
    traits: inProcess.traits,
    run(options) {
      const exhaustion = helpers ? undefined : addon.exhaustion()
      if (exhaustion !== undefined) {
        helpers = new ProcessCodeModeTransport()
        warn(`Code mode now uses ProcessCodeModeTransport, because ${exhaustion.split('. ')[0]}.`)
      }
      return (helpers ?? inProcess).run(options)
    },
  }
}

function quickJs(problem: string): CodeModeTransport {
  warn(`Code mode uses QuickJS, which is slower, because ${problem}`)
  return new (lateQuickJs().QuickJsCodeModeTransport)()
}

export function defaultTransport(sandbox: unknown): CodeModeTransport {
  if (sandbox) return (stdio ??= new StdioCodeModeTransport())
  if (isolated) return isolated
  const problem = addonProblem()
  if (problem !== undefined) return (isolated = quickJs(problem))
  return (isolated = hasSnapshotFlag() ? inProcessWhileSafe() : new ProcessCodeModeTransport())
}

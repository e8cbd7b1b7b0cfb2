// The transport of a code mode that was given none.
import { addonProblem } from '../core/addon.js'
import type { CodeModeTransport } from '../engines/contract.js'
import { ProcessCodeModeTransport } from '../engines/process/transport.js'
import { StdioCodeModeTransport } from '../engines/sandbox/transport.js'
import lateQuickJs from './late-quickjs.cjs'

let stdio: CodeModeTransport | undefined
let isolated: CodeModeTransport | undefined

function warn(message: string): void {
  process.emitWarning(message, 'CodeModeWarning')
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
  return (isolated = new ProcessCodeModeTransport())
}

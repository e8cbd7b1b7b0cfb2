// Tools that a client's model may also call without writing a program. Each call still runs as one, so that approval,
// labels, limits and the ledger hold for it as for any other.
import type { Fields } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'

export interface DirectTool {
  descriptor: {
    name: string
    description: string
    inputSchema: { type: 'object' }
    annotations: { readOnlyHint: boolean }
  }
  /** Of its function in a program. */
  functionName: string
}

/** Through `JSON.parse`, since `__proto__` in an object literal is no key. */
export function programFor({ functionName }: DirectTool, args: Fields): string {
  return `return await ${functionName}(JSON.parse(${JSON.stringify(JSON.stringify(args))}))`
}

/** The advice of a failed write speaks of a program that the model has not seen. */
export function withProgram(outcome: CodeModeOutcome, codeToolId: string, code: string): CodeModeOutcome {
  const { error, runId, writes } = outcome
  if (!error) return outcome
  const { line: _line, column: _column, snippet: _snippet, ...plain } = error
  const mayGoOn =
    error.name === 'RepeatError' || (runId !== undefined && writes !== undefined && !outcome.pending)
  const note = `This call ran as a program. To retry, skip or repeat it, give ${codeToolId} this code: ${code}`
  return { ...outcome, error: plain, ...(mayGoOn && { warnings: [...(outcome.warnings ?? []), note] }) }
}

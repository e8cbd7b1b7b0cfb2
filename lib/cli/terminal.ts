// Outcomes and questions on a terminal.
import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import type { CodeModeOutcome } from '../base/outcome.js'
import { approvalQuestion, gatheringApprover, shownArguments } from '../adapters/mcp/approval.js'
import { groupLines, MAX_LISTED_CALLS } from '../adapters/shared/plan-view.js'
import type { ApprovalAnswer, Approver } from '../run/types.js'
import { commandLine } from './io/report.js'

/** A program's text must not move the cursor, recolour or reorder what a person decides by. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

async function ask(question: string, signal: AbortSignal): Promise<ApprovalAnswer> {
  // The terminal edits the line itself, so Ctrl+C stays a signal.
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  try {
    const typed = prompt.question(`${printable(question)}\n[y/N, or a to allow the rest too] `, { signal })
    const answer = (await Promise.race([typed, once(prompt, 'close').then(() => '')])).trim()
    return { approved: /^(y|yes|a|all)$/i.test(answer), remaining: /^(a|all)$/i.test(answer) }
  } finally {
    prompt.close()
  }
}

export function terminalApprover({ yes, canPause }: { yes?: boolean; canPause: boolean }): Approver {
  if (yes) return () => true
  if (process.stdin.isTTY) return gatheringApprover((calls, signal) => ask(approvalQuestion(calls), signal))
  return () => {
    if (canPause) return 'pause'
    throw new Error('there is no terminal to ask on. Pass --yes to approve every call')
  }
}

/** Logs and the result go to standard output, and what went wrong to standard error. */
export function printOutcome(outcome: CodeModeOutcome, source: string, configPath: string | undefined): void {
  const { logs, result, warnings = [], error, calls = [], writes = [], pending = [], runId } = outcome
  const say = (line: string): void => console.error(printable(line))
  for (const entry of logs) console.log(entry)
  if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2))
  for (const warning of warnings) say(`Warning: ${warning}`)
  if (!error) return
  const place = [source, error.line, error.column].filter((part) => part !== undefined).join(':')
  say(`${place}: ${error.name}: ${error.message}`)
  if (error.snippet) say(error.snippet)
  for (const { tool, status, count } of calls) say(`Calls: ${tool} ${status} × ${count}`)
  for (const { tool, state, args } of writes) say(`Write: ${tool} ${state} ${shownArguments(args)}`)
  if (outcome.plan && pending.length > MAX_LISTED_CALLS) for (const line of groupLines(pending)) say(line)
  else for (const { tool, args } of pending) say(`Pending: ${tool} ${shownArguments(args)}`)
  if (error.name === 'Running') say(`It goes on in any running ${commandLine('mcp', '--config', configPath)}`)
  if (pending.length > 0) say(`To go on: ${commandLine('runs', 'approve', runId, '--config', configPath)}`)
}

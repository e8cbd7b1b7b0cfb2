// `codemode-isolate run` and `codemode-isolate types`: start the servers, print one answer, stop them.
import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import type { CodeModeOutcome } from '../base/outcome.js'
import { approvalQuestion } from '../mcp/approval.js'
import type { ApprovalRequest } from '../run/types.js'
import type { Config } from './config.js'
import { Gateway } from './gateway.js'

export interface RunOptions {
  json?: boolean
  /** Approve every call without asking. */
  yes?: boolean
}

async function withGateway(
  config: Config,
  stop: AbortSignal,
  use: (gateway: Gateway) => number | Promise<number>,
): Promise<number> {
  const gateway = new Gateway(config)
  try {
    await Promise.race([gateway.start(), once(stop, 'abort')])
    return stop.aborted ? 1 : await use(gateway)
  } finally {
    await gateway.close()
  }
}

async function askOnTerminal(request: ApprovalRequest): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Error('there is no terminal to ask on. Pass --yes to approve every call')
  // The terminal edits the line itself, so Ctrl+C stays a signal.
  const prompt = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  try {
    const answer = prompt.question(`${approvalQuestion(request)}\n[y/N] `, { signal: request.abortSignal })
    return /^y(es)?$/i.test((await Promise.race([answer, once(prompt, 'close').then(() => '')])).trim())
  } finally {
    prompt.close()
  }
}

function oneAtATime(ask: typeof askOnTerminal): typeof askOnTerminal {
  let previous: Promise<unknown> = Promise.resolve()
  return (request) => {
    const answer = previous.then(() => ask(request))
    previous = answer.catch(() => {})
    return answer
  }
}

/** Logs and the result go to standard output, and what went wrong to standard error. */
function print({ logs, result, warnings = [], error, calls = [] }: CodeModeOutcome, path: string): void {
  for (const entry of logs) console.log(entry)
  if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2))
  for (const warning of warnings) console.error(`Warning: ${warning}`)
  if (!error) return
  const place = [path, error.line, error.column].filter((part) => part !== undefined).join(':')
  console.error(`${place}: ${error.name}: ${error.message}`)
  if (error.snippet) console.error(error.snippet)
  for (const { tool, status, count } of calls) console.error(`Calls: ${tool} ${status} × ${count}`)
}

export function run(
  program: { path: string; code: string },
  config: Config,
  options: RunOptions,
  stop: AbortSignal,
): Promise<number> {
  return withGateway(config, stop, async (gateway) => {
    const onApproval = options.yes ? () => true : oneAtATime(askOnTerminal)
    // No model reads the instructions here, and `search` only adds functions that a program may use.
    const { tool } = gateway.codeMode({ discovery: 'search', onApproval })
    const outcome = await tool.execute({ code: program.code }, { abortSignal: stop })
    if (options.json) console.log(JSON.stringify(outcome))
    else print(outcome, program.path)
    return outcome.success ? 0 : 1
  })
}

export function printTypes(config: Config, stop: AbortSignal): Promise<number> {
  return withGateway(config, stop, (gateway) => {
    if (gateway.isDown) return 1
    console.log(gateway.types())
    return 0
  })
}

// `codemode-isolate doctor`: which transports work on this machine, and how to fix the others.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import type { TriedTransport } from './doctor-trial.js'

const FLAG = '--no-node-snapshot'
const TRIAL_TIMEOUT_MS = 20_000

/** In the order in which the default is chosen. */
const DEFAULTS = ['ProcessCodeModeTransport', 'QuickJsCodeModeTransport'] as const
const ISOLATING = [...DEFAULTS, 'IsolatedVmCodeModeTransport'] as const

const NOTES: Record<TriedTransport, string> = {
  IsolatedVmCodeModeTransport: `Needs the flag: start Node with \`node ${FLAG}\`, or set NODE_OPTIONS=${FLAG}.`,
  ProcessCodeModeTransport: 'The same isolate in a helper process. Needs no flag.',
  QuickJsCodeModeTransport: 'From codemode-isolate/quickjs. Needs no addon and no flag.',
  StdioCodeModeTransport: 'Tried with LocalSandbox, which isolates nothing.',
}

/** Each is tried in a process of its own, so that even a crash is reported. */
function trialOf(name: TriedTransport): { works: boolean; detail: string } {
  const flags = name === 'IsolatedVmCodeModeTransport' ? [FLAG] : []
  const script = fileURLToPath(new URL('./doctor-trial.js', import.meta.url))
  const { status, signal, error, stdout, stderr } = spawnSync(process.execPath, [...flags, script, name], {
    encoding: 'utf8',
    timeout: TRIAL_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  if (status === 0) return { works: true, detail: `${NOTES[name]}\n${stdout}`.trim() }
  if (error) return { works: false, detail: `The trial did not finish: ${error.message}` }
  const ending = `The trial ended with ${signal ?? `exit code ${status}`}. ${stderr.trim()}`
  return { works: false, detail: stdout.trim() || ending }
}

/** A trial would start a VM that costs money, so this checks only what one needs. */
async function e2bNeeds(): Promise<string[]> {
  const hasSdk = await import('e2b').then(
    () => true,
    () => false,
  )
  return [
    ...(hasSdk ? [] : ['Run `npm install e2b`, with Node 22 or later.']),
    ...(process.env['E2B_API_KEY'] ? [] : ['Set E2B_API_KEY, or pass apiKey to E2BSandbox.']),
  ]
}

function print(status: string, name: string, detail: string): void {
  console.log(`${status.padEnd(9)}${name}\n${detail.replace(/^/gm, ' '.repeat(9))}`)
}

/** Resolves to the exit code: 0 if programs can run in isolation here. */
export async function doctor(): Promise<number> {
  console.log(
    `Node ${process.versions.node} (ABI ${process.versions.modules}) on ${process.platform}-${process.arch}\n`,
  )
  const working: TriedTransport[] = []
  for (const name of Object.keys(NOTES) as TriedTransport[]) {
    const { works, detail } = trialOf(name)
    if (works) working.push(name)
    print(works ? 'works' : 'fails', name, detail)
  }
  const needs = await e2bNeeds()
  print(
    needs.length > 0 ? 'not set' : 'untried',
    'E2BCodeModeTransport',
    needs.join(' ') || 'The SDK and a key are there. No VM was started, since that costs money.',
  )
  const chosen = DEFAULTS.find((name) => working.includes(name))
  console.log(chosen ? `\nThe default is ${chosen}.` : '\nNo default transport works.')
  return ISOLATING.some((name) => working.includes(name)) ? 0 : 1
}

// The runner: the guest runtime and one program, on the main thread of a sandbox's Node.
import { builtinModules, createRequire } from 'node:module'
import process from 'node:process'
import { Readable } from 'node:stream'
import { clearTimeout, setImmediate, setTimeout } from 'node:timers'
import { runInThisContext, Script, type ScriptOptions } from 'node:vm'
import { Worker } from 'node:worker_threads'
import { FrameType, Stop } from '../../core/frames.js'
import { type Guest, type InstallGuest, PROGRAM_FILE } from '../guest/contract.js'
import type { PreparedProgram } from '../prepare/contract.js'
import { HostLink } from './link.js'
import { createPort } from './port.js'
import type { RunnerSetup } from './protocol.js'

/** Defined by scripts/embed/runner.js. */
declare const WATCHDOG_SCRIPT: string

/** Node's own I/O can finish the program, and nothing tells us when. */
const POLL_MS = 2
const MAX_WAIT_MS = 60_000

/** `node -e` makes a global of each builtin module, so a misspelt `path` or `url` would be no ReferenceError. */
function resetGlobals(): void {
  const globals = globalThis as Record<string, unknown>
  for (const name of [...builtinModules, 'exports', '__filename', '__dirname']) {
    if (name !== 'process' && name !== 'console' && name !== 'crypto') Reflect.deleteProperty(globals, name)
  }
  globals.require = createRequire(`${process.cwd()}/`)
  // The real one carries the host's frames.
  Object.defineProperty(process, 'stdin', { value: Readable.from([]) })
}

function load(guest: Guest, { code, facts }: PreparedProgram): void {
  const importModuleDynamically = ((specifier: string) =>
    import(specifier)) as ScriptOptions['importModuleDynamically']
  let script: Script
  try {
    script = new Script(code, { filename: PROGRAM_FILE, importModuleDynamically })
  } catch (error) {
    // Node gives the position only as a heading of the stack: "file:line", that line, and carets under it.
    const [place = '', , carets = ''] = String((error as Error).stack).split('\n', 3)
    const line = place.startsWith(`${PROGRAM_FILE}:`) ? Number(place.slice(PROGRAM_FILE.length + 1)) : 0
    return guest.failToCompile(error, line, line && carets.indexOf('^') + 1, facts)
  }
  guest.load(script.runInThisContext(), facts)
}

export default function run(setup: RunnerSetup): void {
  const watchdog = new Worker(WATCHDOG_SCRIPT, { eval: true, workerData: setup.watch, execArgv: [], env: {} })
  const link = new HostLink(setup.watch.token)
  let stepIsDue = false
  let timer: NodeJS.Timeout | undefined

  /** Not at once, so that microtasks have drained and Node has reported the rejections. */
  function wake(): void {
    if (!stepIsDue) setImmediate(step)
    stepIsDue = true
  }

  function step(isStalled = false): void {
    clearTimeout(timer)
    stepIsDue = false
    port.isStalled = isStalled
    if (guest.step(isStalled)) return wake()
    const awaited = port.isHolding ? undefined : guest.awaits()
    timer = setTimeout(wake, awaited === 'call' ? MAX_WAIT_MS : POLL_MS)
    // With nothing of ours to wait for, 'beforeExit' tells when Node has nothing either.
    if (awaited === undefined && !isStalled) timer.unref()
  }

  if (setup.timeZone !== undefined) process.env.TZ ??= setup.timeZone
  resetGlobals()
  const install = runInThisContext(setup.guestRuntime, { filename: 'guest' }) as InstallGuest
  const port = createPort(setup, link, wake)
  const guest = install(port, { engine: 'node', memoryBytes: setup.watch.memoryBytes })

  watchdog.on('message', port.receive)
  watchdog.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'ERR_WORKER_OUT_OF_MEMORY') link.finish(FrameType.STOP, Stop.MEMORY, 'in a tool reply')
    else link.finish(FrameType.STOP, Stop.ENGINE, `the runner's watchdog failed: ${error.message}`)
  })
  watchdog.unref()
  process.on('unhandledRejection', (reason, promise) => {
    guest.rejected(promise, reason)
    wake()
  })
  process.on('rejectionHandled', (promise) => guest.handled(promise))
  // Thrown in a callback of one of Node's modules. Without a position, the guest reads it from the stack.
  process.on('uncaughtException', (error) => guest.failToCompile(error, 0, 0, setup.program.facts))
  process.on('beforeExit', () => step(true))
  process.on('exit', () => link.killOthers())

  load(guest, setup.program)
  wake()
}

#!/usr/bin/env node
// The `codemode-isolate` command. Each subcommand loads only what it needs.
import { constants } from 'node:os'
import { IDENTITY } from '../sources/mcp/identity.js'
import { HELP, type Invocation, readArguments } from './arguments.js'
import { type Config, EMPTY_CONFIG, readConfig } from './config/config.js'
import { report, UsageError } from './io/report.js'
import { readTextFile } from './io/text-file.js'

let signalExitCode: number | undefined

/** Fires on the first signal, so that the servers are stopped in order. A second one exits at once. */
function stopSignal(): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (signalExitCode !== undefined) process.exit(signalExitCode)
      signalExitCode = 128 + constants.signals[name]
      controller.abort()
    })
  }
  return controller.signal
}

async function configOf({ config: path, timeout }: Invocation): Promise<Config> {
  const config = path === undefined ? EMPTY_CONFIG : await readConfig(path)
  const { servers, apis, skipped, settings } = config
  if (path !== undefined && servers.length + apis.length + skipped.size === 0)
    report(`${path} lists no server that is switched on`)
  return { ...config, settings: { ...settings, timeout: timeout ?? settings.timeout } }
}

async function perform(invocation: Invocation): Promise<number> {
  const {
    command,
    operands: [operand],
    http,
    host,
  } = invocation
  if (command === 'help' || command === 'version') {
    console.log(command === 'help' ? HELP : IDENTITY.version)
    return 0
  }
  if (command === 'doctor') return (await import('./doctor.js')).doctor()

  const config = await configOf(invocation)
  if (command === 'mcp' && http !== undefined)
    return (await import('./serve/http.js')).serveHttp(config, http, host, stopSignal())
  if (command === 'mcp') return (await import('./serve/stdio.js')).serve(config, stopSignal())
  if (command === 'runs') return (await import('./runs.js')).runs(config, invocation, stopSignal())
  if (command === 'programs')
    return (await import('./programs.js')).programs(config, invocation, stopSignal())
  if (command === 'login') return (await import('./oauth/login.js')).login(operand!, config, stopSignal())
  if (command === 'logout') return (await import('./oauth/login.js')).logout(operand!, config)
  const program = operand === undefined ? undefined : { path: operand, code: await readTextFile(operand) }
  if (command === 'check')
    return (await import('./check.js')).check(program!, config, invocation.json, stopSignal())
  const { printTypes, run } = await import('./run.js')
  return program
    ? run(program, config, invocation, stopSignal())
    : printTypes(config, invocation.globals, stopSignal())
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve))
}

async function main(): Promise<void> {
  // A reader that has gone, such as `head`, is no reason to leave servers behind.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error
    })
  }
  let code: number
  try {
    code = await perform(readArguments(process.argv.slice(2)))
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    report(error.message)
    code = 2
  }
  await Promise.all([flushed(process.stdout), flushed(process.stderr)])
  process.exit(signalExitCode ?? code)
}

void main()

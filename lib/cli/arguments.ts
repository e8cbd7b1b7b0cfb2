// The command line.
import { parseArgs } from 'node:util'
import { closest, distance } from 'fastest-levenshtein'
import { MAX_MILLISECONDS } from './config.js'
import { UsageError } from './report.js'

export const HELP = `Usage: codemode-isolate <command> [options]

Commands:
  mcp --config FILE            Serve the configured servers' tools over stdio, as one execute_typescript
  run PROGRAM [--config FILE]  Run a program ("-" reads standard input) and print its outcome
  types --config FILE          Print the tools' TypeScript declarations
  doctor                       Check which transports work on this machine

Options:
  -c, --config FILE  JSON with an "mcpServers" object, as MCP clients use
      --timeout MS   mcp, run: the time that a program may take (default 30000)
      --json         run: print the outcome as JSON
  -y, --yes          run: approve every call without asking
  -h, --help         Print this help
  -v, --version      Print the version

Exit codes: 0 success, 1 the program failed, 2 the command line or a file is wrong.`

const OPTIONS = {
  config: { type: 'string', short: 'c' },
  timeout: { type: 'string' },
  json: { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const

const OPTIONS_BY_COMMAND = {
  mcp: ['config', 'timeout'],
  run: ['config', 'timeout', 'json', 'yes'],
  types: ['config'],
  doctor: [] as string[],
}

export interface Invocation {
  command: keyof typeof OPTIONS_BY_COMMAND | 'help' | 'version'
  program?: string
  config?: string
  timeout?: number
  json?: boolean
  yes?: boolean
}

function wrong(problem: string): UsageError {
  return new UsageError(`${problem} See codemode-isolate --help.`)
}

function unknown(kind: string, given: string, known: string[]): UsageError {
  const nearest = closest(given, known)
  return wrong(
    `Unknown ${kind} "${given}".${distance(given, nearest) <= 2 ? ` Did you mean "${nearest}"?` : ''}`,
  )
}

function parse(args: string[]) {
  const { tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true })
  for (const token of tokens) {
    if (token.kind !== 'option' || Object.hasOwn(OPTIONS, token.name)) continue
    throw unknown(
      'option',
      token.rawName,
      Object.keys(OPTIONS).map((name) => `--${name}`),
    )
  }
  if (tokens.filter((token) => token.kind === 'option' && token.name === 'config').length > 1) {
    throw wrong('--config is given twice. List all servers in one file.')
  }
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true })
  } catch (error) {
    throw wrong((error as Error).message.replace(/\.?$/, '.'))
  }
}

function milliseconds(text: string | undefined): number | undefined {
  if (text === undefined) return undefined
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_MILLISECONDS) return Number(text)
  throw wrong(
    `--timeout must be a whole number of milliseconds from 1 to ${MAX_MILLISECONDS}, got "${text}".`,
  )
}

export function readArguments(args: string[]): Invocation {
  const { values, positionals } = parse(args)
  const [name, ...operands] = positionals
  if (values.help || name === 'help') return { command: 'help' }
  if (values.version) return { command: 'version' }
  if (name === undefined) throw new UsageError(`A command is needed.\n\n${HELP}`)
  if (!Object.hasOwn(OPTIONS_BY_COMMAND, name))
    throw unknown('command', name, Object.keys(OPTIONS_BY_COMMAND))

  const command = name as keyof typeof OPTIONS_BY_COMMAND
  const stray = Object.keys(values).find((option) => !OPTIONS_BY_COMMAND[command].includes(option))
  if (stray) throw wrong(`${command} does not take --${stray}.`)
  const program = command === 'run' ? operands.shift() : undefined
  if (values.config === '') throw wrong('--config is empty, and needs a file.')
  if (command === 'run' && !program) throw wrong('run needs a program file.')
  if ((command === 'mcp' || command === 'types') && !values.config)
    throw wrong(`${command} needs --config FILE.`)
  if (operands.length > 0) throw wrong(`${command} does not take the argument "${operands[0]}".`)
  if (values.config === '-' && (command === 'mcp' || program === '-')) {
    throw wrong('--config must be a file here, since standard input has another use.')
  }
  return { ...values, command, program, timeout: milliseconds(values.timeout) }
}

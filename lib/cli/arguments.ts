// The command line.
import { parseArgs } from 'node:util'
import { closest, distance } from 'fastest-levenshtein'
import { MAX_TIMER_MS } from '../base/limits.js'
import { parseExactJson } from '../tools/lenient/exact-json.js'
import { UsageError } from './io/report.js'

export const HELP = `Usage: codemode-isolate <command> [options]

Commands:
  mcp --config FILE                 Serve the configured tools as one execute_typescript, over stdio or HTTP
  run PROGRAM [--config FILE]       Run a program ("-" reads standard input) and print its outcome
  check PROGRAM [--config FILE]     Look for sure mistakes in a program, without running it. Needs TypeScript
  types --config FILE               Print the tools' TypeScript declarations
  runs list --config FILE           List the runs in the config's store, newest first
  runs show RUN --config FILE       Print a run's program, timeline, decisions and outcome. RUN may be the id's start
  runs approve RUN [CALL...] --config FILE
  runs deny RUN [CALL...] --config FILE
                                    Decide a paused run's pending calls, or only these, and go on with it
  runs undo RUN --config FILE       Take back its writes, last first, by the config's codeMode.undo
  runs cancel RUN --config FILE     End a run that is under way, waiting or paused
  runs signal RUN NAME [JSON] --config FILE
                                    Answer a run's waitFor(NAME)
  runs erase CONVERSATION --config FILE
                                    Remove all runs and values of a conversation
  programs list|show|run|delete [NAME] --config FILE
                                    The saved programs in the config's store
  programs save NAME PROGRAM --description TEXT [--schema FILE] --config FILE
                                    Save a program for all conversations, with the JSON Schema of its input
  login SERVER [--config FILE]      Log in to a remote server with OAuth. SERVER is its name or URL
  logout SERVER [--config FILE]     Revoke and remove its tokens
  doctor                            Check which transports work on this machine

Options:
  -c, --config FILE    JSON with an "mcpServers" object, as MCP clients use
      --timeout MS     mcp, run, runs: the time that a program may take (default 30000)
      --http PORT      mcp: serve Streamable HTTP at /mcp. 0 takes a free port
      --host ADDRESS   mcp --http: where to listen (default 127.0.0.1). Others need codeMode.tokens
      --json           run, check, runs, programs: print JSON
      --input JSON     run, programs run: what the program reads as input
      --globals        types: also declare the globals that a program has
  -y, --yes            run: approve every call without asking
      --retry-of RUN   run: finish a run that failed, without making its writes again. Needs codeMode.store
      --skip NAME      run: a tool or call whose earlier write stands for this run's. May be given again
      --repeat NAME    run: a tool or call whose write is to be made again. May be given again
      --status STATUS  runs list: running, paused, waiting, interrupted, failed or succeeded
      --since DATE     runs list: only runs that began then or later
      --by NAME        runs approve, runs deny: who decides, for the run's record
      --reason TEXT    runs deny: what the program's error says
      --remaining      runs approve, runs deny: the same for the run's later calls of these tools
  -h, --help           Print this help
  -v, --version        Print the version

Exit codes: 0 success, 1 the program or the login failed, 2 the command line or a file is wrong.`

const OPTIONS = {
  config: { type: 'string', short: 'c' },
  timeout: { type: 'string' },
  http: { type: 'string' },
  host: { type: 'string' },
  json: { type: 'boolean' },
  input: { type: 'string' },
  description: { type: 'string' },
  schema: { type: 'string' },
  globals: { type: 'boolean' },
  yes: { type: 'boolean', short: 'y' },
  'retry-of': { type: 'string' },
  skip: { type: 'string', multiple: true },
  repeat: { type: 'string', multiple: true },
  status: { type: 'string' },
  since: { type: 'string' },
  by: { type: 'string' },
  reason: { type: 'string' },
  remaining: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const

interface Usage {
  options: string[]
  /** What its operand is, if it has one. */
  needs?: string
  takesMore?: boolean
  needsConfig?: boolean
}

const RUN_ID = "a run's id"
const PROGRAM_NAME = "a program's name"
const SERVER = "a server's name or URL"

const USAGES: Record<string, Usage> = {
  mcp: { options: ['config', 'timeout', 'http', 'host'], needsConfig: true },
  run: {
    options: ['config', 'timeout', 'json', 'yes', 'input', 'retry-of', 'skip', 'repeat'],
    needs: 'a program file',
  },
  check: { options: ['config', 'json'], needs: 'a program file' },
  types: { options: ['config', 'globals'], needsConfig: true },
  'runs list': { options: ['config', 'json', 'status', 'since'], needsConfig: true },
  'runs show': { options: ['config', 'json'], needs: RUN_ID, needsConfig: true },
  'runs approve': {
    options: ['config', 'timeout', 'json', 'by', 'remaining'],
    needs: RUN_ID,
    takesMore: true,
    needsConfig: true,
  },
  'runs deny': {
    options: ['config', 'timeout', 'json', 'by', 'remaining', 'reason'],
    needs: RUN_ID,
    takesMore: true,
    needsConfig: true,
  },
  'runs undo': { options: ['config', 'timeout', 'json'], needs: RUN_ID, needsConfig: true },
  'programs list': { options: ['config', 'json'], needsConfig: true },
  'programs show': { options: ['config', 'json'], needs: PROGRAM_NAME, needsConfig: true },
  'programs save': {
    options: ['config', 'description', 'schema'],
    needs: PROGRAM_NAME,
    takesMore: true,
    needsConfig: true,
  },
  'programs run': {
    options: ['config', 'timeout', 'json', 'yes', 'input', 'retry-of', 'skip', 'repeat'],
    needs: PROGRAM_NAME,
    needsConfig: true,
  },
  'programs delete': { options: ['config'], needs: PROGRAM_NAME, needsConfig: true },
  'runs cancel': { options: ['config', 'json'], needs: RUN_ID, needsConfig: true },
  'runs signal': { options: ['config'], needs: RUN_ID, takesMore: true, needsConfig: true },
  'runs erase': { options: ['config'], needs: 'a conversation', needsConfig: true },
  login: { options: ['config'], needs: SERVER },
  logout: { options: ['config'], needs: SERVER },
  doctor: { options: [] },
}
const STATUSES = ['running', 'paused', 'waiting', 'interrupted', 'failed', 'succeeded']

export interface Invocation {
  command:
    | 'mcp'
    | 'run'
    | 'check'
    | 'types'
    | 'runs'
    | 'programs'
    | 'login'
    | 'logout'
    | 'doctor'
    | 'help'
    | 'version'
  /** The words after the command. */
  operands: string[]
  config?: string
  timeout?: number
  http?: number
  host?: string
  json?: boolean
  input?: { value: unknown }
  description?: string
  schema?: string
  globals?: boolean
  yes?: boolean
  retryOf?: string
  skip?: string[]
  repeat?: string[]
  status?: string
  since?: string
  by?: string
  reason?: string
  remaining?: boolean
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
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_TIMER_MS) return Number(text)
  throw wrong(`--timeout must be a whole number of milliseconds from 1 to ${MAX_TIMER_MS}, got "${text}".`)
}

function port(text: string | undefined): number | undefined {
  if (text === undefined) return undefined
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text)
  throw wrong(`--http must be a port from 0 to 65535, got "${text}". An address goes in --host.`)
}

/** An integer past 2^53 arrives as a string, as in a tool's reply. */
function programInput(text: string | undefined): Invocation['input'] {
  try {
    return text === undefined ? undefined : { value: parseExactJson(text) }
  } catch (error) {
    throw wrong(`--input must be JSON, such as '{"month":"2030-01"}': ${(error as Error).message}.`)
  }
}

export function readArguments(args: string[]): Invocation {
  const { values, positionals } = parse(args)
  const [command, ...operands] = positionals
  if (values.help || command === 'help') return { command: 'help', operands }
  if (values.version) return { command: 'version', operands }
  if (command === undefined) throw new UsageError(`A command is needed.\n\n${HELP}`)
  const hasActions = command === 'runs' || command === 'programs'
  if (hasActions && operands.length === 0) operands.push('list')
  const [name, rest] = hasActions ? [`${command} ${operands[0]}`, operands.slice(1)] : [command, operands]
  if (!Object.hasOwn(USAGES, name) || command.includes(' '))
    throw unknown('command', name, Object.keys(USAGES))

  const { options, needs, takesMore, needsConfig } = USAGES[name]!
  const stray = Object.keys(values).find((option) => !options.includes(option))
  if (stray) throw wrong(`${name} does not take --${stray}.`)
  if (values.config === '') throw wrong('--config is empty, and needs a file.')
  if (values['retry-of'] === '') throw wrong(`--retry-of is empty, and needs ${RUN_ID}.`)
  if (needs && !rest[0]) throw wrong(`${name} needs ${needs}.`)
  if (needsConfig && !values.config) throw wrong(`${name} needs --config FILE.`)
  const surplus = takesMore ? undefined : rest[needs ? 1 : 0]
  if (surplus !== undefined) throw wrong(`${name} does not take the argument "${surplus}".`)
  if (values.config === '-' && (command === 'mcp' || rest[0] === '-')) {
    throw wrong('--config must be a file here, since standard input has another use.')
  }
  if (values.host !== undefined && (values.http === undefined || values.host === ''))
    throw wrong('--host needs an address, and --http PORT.')
  if (values.status !== undefined && !STATUSES.includes(values.status))
    throw unknown('status', values.status, STATUSES)
  const numbers = { timeout: milliseconds(values.timeout), http: port(values.http) }
  return {
    ...values,
    ...numbers,
    ...(values['retry-of'] !== undefined && { retryOf: values['retry-of'] }),
    input: programInput(values.input),
    command: command as Invocation['command'],
    operands,
    host: values.host?.replace(/^\[(.*)\]$/, '$1'),
  }
}

// Checks a config and fills in its defaults.
import { DEFAULT_TIMEOUT_MS, defaultLimits, type Limits, MAX_TIMER_MS } from '../base/limits.js'
import { type Fields, isObject } from '../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../base/options.js'
import { type CheckSettings, readChecks } from '../checks/options.js'
import type { CodeModeTransport } from '../engines/contract.js'
import { type JobSettings, readJobs } from '../jobs/options.js'
import { LiveRuns } from '../run/live-runs.js'
import { MAX_DEPTH } from '../values/walk.js'
import type { CodeModeConfig } from './types.js'

export interface ModeSettings extends Pick<
  CodeModeConfig,
  'sandbox' | 'approval' | 'policy' | 'onApproval' | 'onEvent' | 'onTrace' | 'store' | 'conversation'
> {
  id: string
  timeout: number
  limits: Limits
  discovery: 'inline' | 'search'
  recordArguments: boolean
  checks: CheckSettings
  jobs: JobSettings | undefined
  live: LiveRuns
}

const HOOKS = ['policy', 'onApproval', 'onEvent', 'onTrace', 'conversation'] as const
const STORE_METHODS = [
  'acquire',
  'commit',
  'append',
  'read',
  'list',
  'delete',
  'saveValue',
  'loadValue',
  'listValues',
]
const OPTIONS = [
  'tools',
  'timeout',
  'id',
  'sandbox',
  'limits',
  'discovery',
  'telemetry',
  'approval',
  'toolApproval',
  'checks',
  'learnShapes',
  'store',
  'jobs',
  ...HOOKS,
]

const MAY_BE_ZERO = ['maxCalls', 'maxLogLines', 'maxLogBytes', 'maxImageBytes']

function checkGroup(owner: string, name: string, group: unknown, known: readonly string[]): Fields {
  if (group === undefined) return {}
  if (!isObject(group)) throw wrongOption(owner, name, 'an object', group)
  checkOptionNames(`${owner}: ${name}`, group, known)
  return group
}

function readTimeout(owner: string, timeout: unknown = DEFAULT_TIMEOUT_MS): number {
  if (typeof timeout === 'number' && timeout > 0 && timeout <= MAX_TIMER_MS) return Math.ceil(timeout)
  throw wrongOption(owner, 'timeout', `a positive number of milliseconds, at most ${MAX_TIMER_MS}`, timeout)
}

function readLimits(owner: string, given: unknown, timeout: number): Limits {
  const limits = defaultLimits(timeout)
  const names = Object.keys(limits) as (keyof Limits)[]
  const group = checkGroup(owner, 'limits', given, names)
  for (const name of names) {
    limits[name] = integerOption(owner, `limits.${name}`, group[name], {
      fallback: limits[name],
      min: MAY_BE_ZERO.includes(name) ? 0 : 1,
      max: name === 'maxDepth' ? MAX_DEPTH : undefined,
    })
  }
  return Object.freeze(limits)
}

function checkStore(owner: string, store: unknown): void {
  if (store === undefined) return
  if (!isObject(store)) throw wrongOption(owner, 'store', 'a store, such as new SqliteStore(path)', store)
  const missing = STORE_METHODS.find((method) => typeof store[method] !== 'function')
  if (missing) throw wrongOption(owner, `store.${missing}`, 'a function', store[missing])
  if (!(Number(store.leaseMs) > 0))
    throw wrongOption(owner, 'store.leaseMs', 'a positive number', store.leaseMs)
}

export function readConfig(owner: string, config: CodeModeConfig): ModeSettings {
  if (!isObject(config)) throw wrongOption(owner, 'the config', 'an object with tools', config)
  if ('transport' in config)
    throw new TypeError(`${owner}: "transport" is no option. Pass it as the second argument`)
  const misplaced = Object.keys(defaultLimits(0)).find((name) => name in config)
  if (misplaced)
    throw new TypeError(`${owner}: unknown option "${misplaced}". Did you mean "limits.${misplaced}"?`)
  checkOptionNames(owner, config, OPTIONS)

  const { id = 'execute_typescript', discovery = 'inline', sandbox, onApproval, onEvent, onTrace } = config
  if (typeof id !== 'string' || id.trim() === '') throw wrongOption(owner, 'id', 'a non-empty string', id)
  if (discovery !== 'inline' && discovery !== 'search') {
    throw wrongOption(owner, 'discovery', '"inline" or "search"', discovery)
  }
  if (sandbox !== undefined && !isObject(sandbox))
    throw wrongOption(owner, 'sandbox', 'a sandbox object', sandbox)
  for (const hook of HOOKS) {
    if (config[hook] === undefined || typeof config[hook] === 'function') continue
    throw wrongOption(owner, hook, 'a function', config[hook])
  }
  const { recordArguments = false } = checkGroup(owner, 'telemetry', config.telemetry, ['recordArguments'])
  if (typeof recordArguments !== 'boolean') {
    throw wrongOption(owner, 'telemetry.recordArguments', 'a boolean', recordArguments)
  }
  const { store, conversation } = config
  checkStore(owner, store)
  const { approval } = config
  if (approval !== undefined && approval !== 'plan') throw wrongOption(owner, 'approval', '"plan"', approval)
  if (approval && !store)
    throw new TypeError(`${owner}: approval: 'plan' needs a store, in which a plan waits`)
  const timeout = readTimeout(owner, config.timeout)
  const limits = readLimits(owner, config.limits, timeout)
  const checks = readChecks(owner, config.checks, config.learnShapes)
  return {
    id,
    timeout,
    limits,
    checks,
    discovery,
    recordArguments,
    sandbox,
    policy: config.policy,
    approval,
    onApproval,
    onEvent,
    onTrace,
    store,
    conversation,
    jobs: readJobs(owner, config.jobs, store),
    live: new LiveRuns(),
  }
}

export function checkTransport(owner: string, transport: CodeModeTransport | undefined): void {
  if (transport === undefined || (isObject(transport) && typeof transport.run === 'function')) return
  throw wrongOption(owner, 'the transport', 'an object with a run method (made with `new`)', transport)
}

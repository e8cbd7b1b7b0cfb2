// The configured servers' and APIs' tools as one code mode. What cannot be used is reported and left out.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { CodeMode, CodeModeConfig } from '../../api/types.js'
import { DEFAULT_TIMEOUT_MS, MAX_TIMER_MS } from '../../base/limits.js'
import { createCodeMode, createCodeModeTypes } from '../../index.js'
import { namer, prefixedId } from '../../base/tool-names.js'
import type { Config } from '../config/config.js'
import { commandLine, reasonOf, report, reportOnce } from '../io/report.js'
import { ConfiguredApi } from './api.js'
import type { Answerer } from './connection.js'
import { type GatewayTool, guardedTools } from './guarded-tools.js'
import { Upstream } from './upstream.js'

/** Past either, the declarations would cost every request about 8,000 tokens or more. */
const MAX_INLINE_TOOLS = 60
const MAX_INLINE_CHARACTERS = 32_000
/** What a program has beyond a server's own timeout, so that it can catch that. */
const TIMEOUT_MARGIN_MS = 5000
const NUDGE_MS = 500

const NOBODY: Answerer = { methods: [], answer: () => Promise.reject(new Error('There is nobody to ask')) }

/** By halving, so that a sound catalog is checked in one go. */
function withoutBroken(tools: GatewayTool[]): GatewayTool[] {
  try {
    createCodeModeTypes({ tools })
    return tools
  } catch (error) {
    if (tools.length === 0) throw error
    if (tools.length === 1) {
      reportOnce(`Tool "${tools[0]!.id}" is left out: ${reasonOf(error)}`)
      return []
    }
    const half = tools.length >> 1
    return [...withoutBroken(tools.slice(0, half)), ...withoutBroken(tools.slice(half))]
  }
}

export class Gateway {
  private readonly upstreams: Upstream[]
  private readonly apis: ConfiguredApi[]
  private fingerprint = ''

  /** `onChange` hears when the tools or the `notice` have changed. */
  constructor(
    private readonly config: Config,
    fallback = NOBODY,
    onChange?: () => void,
  ) {
    const changed = (): void => {
      const listed = this.upstreams.map(({ tools, instructions }) => [tools, instructions])
      const fingerprint = JSON.stringify([listed, this.notice])
      if (fingerprint !== this.fingerprint) onChange?.()
      this.fingerprint = fingerprint
    }
    this.upstreams = config.servers.map((server) => {
      const startupTimeout = server.startupTimeout ?? config.settings.startupTimeout
      const loginCommand = commandLine('login', server.name, '--config', config.path)
      return new Upstream(server, { startupTimeout, loginCommand, fallback, onChange: changed })
    })
    this.apis = config.apis.map((api) => new ConfiguredApi(api, changed))
  }

  async start(): Promise<void> {
    for (const [name, problem] of this.config.skipped) report(`Server "${name}" did not start: ${problem}`)
    const { startupTimeout } = this.config.settings
    await Promise.all([
      ...this.upstreams.map((upstream) => upstream.start()),
      ...this.apis.map((api) => api.start(startupTimeout)),
    ])
  }

  /** Gives the absent servers a moment to join. */
  async nudge(): Promise<void> {
    const tries = this.upstreams.flatMap((upstream) => upstream.nudge() ?? [])
    if (tries.length > 0) await Promise.race([Promise.all(tries), sleep(NUDGE_MS)])
  }

  async rootsChanged(): Promise<void> {
    await Promise.all(this.upstreams.map((upstream) => upstream.rootsChanged()))
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.upstreams.map((upstream) => upstream.close()))
  }

  /** There are entries, and none of them works. */
  get isDown(): boolean {
    const sources = [...this.upstreams, ...this.apis]
    return sources.length + this.config.skipped.size > 0 && sources.every(({ problem }) => problem)
  }

  private get absentNames(): string[] {
    const absent = [...this.upstreams, ...this.apis].filter(
      ({ problem, tools }) => problem && tools.length === 0,
    )
    return [...absent.map(({ config }) => config.name), ...this.config.skipped.keys()]
  }

  /** The first of `ids` that is missing because its server or API is. */
  firstUnavailable(ids: string[]): string | undefined {
    const present = new Set(this.tools().map(({ id }) => id))
    const prefixes = this.absentNames.map((name) => prefixedId(name, ''))
    return ids.find((id) => !present.has(id) && prefixes.some((prefix) => id.startsWith(prefix)))
  }

  /** What the model must be told of the tools that are missing. */
  get notice(): string | undefined {
    const names = this.absentNames
    if (names.length === 0) return undefined
    const locked = this.upstreams
      .filter(({ needsLogin }) => needsLogin)
      .map(({ label }) => commandLine('login', label, '--config', this.config.path))
    const advice = locked.length > 0 ? ` After HTTP 401 or 403, the user must run: ${locked.join('; ')}` : ''
    return `These servers are unavailable, so their tools cannot be called: ${names.join(', ')}.${advice}`
  }

  /** As they are now. */
  tools(): GatewayTool[] {
    const name = namer()
    const ofServers = this.upstreams.flatMap((upstream) => guardedTools(upstream, name))
    const ofApis = this.apis.flatMap(({ tools }) => tools.map((tool) => ({ ...tool, ...name(tool.id) })))
    return [...withoutBroken(ofServers), ...ofApis]
  }

  types(globals = false): string {
    return createCodeModeTypes({ tools: this.tools(), discovery: globals ? 'search' : 'inline', globals })
  }

  codeMode(overrides: Partial<CodeModeConfig> = {}): CodeMode {
    const { options, discovery } = this.config.settings
    const tools = this.tools()
    const isLarge = (): boolean =>
      tools.length > MAX_INLINE_TOOLS || createCodeModeTypes({ tools }).length > MAX_INLINE_CHARACTERS
    return createCodeMode({
      tools,
      ...options,
      ...this.timeLimits(),
      ...overrides,
      discovery: overrides.discovery ?? discovery ?? (isLarge() ? 'search' : 'inline'),
    })
  }

  /** Unless the timeout is set, it makes room for the slowest server. A program gets no more CPU time by that. */
  private timeLimits(): Partial<CodeModeConfig> {
    const { timeout, options } = this.config.settings
    const slow = this.config.servers.filter(
      (server) => (server.timeout ?? 0) > (timeout ?? DEFAULT_TIMEOUT_MS - TIMEOUT_MARGIN_MS),
    )
    if (timeout !== undefined || slow.length === 0) {
      for (const { name } of slow)
        reportOnce(
          `Server "${name}" has a timeout past the program's, which is ${timeout} ms and ends its calls first`,
        )
      return { timeout }
    }
    const longest = Math.max(...slow.map((server) => server.timeout!))
    return {
      timeout: Math.min(longest + TIMEOUT_MARGIN_MS, MAX_TIMER_MS),
      limits: { cpuTimeMs: DEFAULT_TIMEOUT_MS, ...options.limits },
    }
  }
}

/** Starts the servers, and stops them when `use` has given the exit code. */
export async function withGateway(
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

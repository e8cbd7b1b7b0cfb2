// One configured server, kept connected for as long as the command runs.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Fields } from '../../base/objects.js'
import { backoffMs } from '../../sources/mcp/backoff.js'
import type { McpQuestion } from '../../sources/mcp/caller.js'
import { callOn, type McpCall } from '../../sources/mcp/call.js'
import { detailOf, httpStatusOf, NotSent, ServerFailure, serverFailureIn } from '../../sources/mcp/failure.js'
import { watchTools } from '../../sources/mcp/listing.js'
import { instructionsOf, request, type ToolDescriptor } from '../../sources/mcp/sdk-client.js'
import { isRead, type ToolServer } from '../../sources/mcp/tools.js'
import { markedInteger } from '../../tools/lenient/exact-json.js'
import { newLocalGroup } from '../../tools/pacing/group-names.js'
import type { ToolContext } from '../../tools/types.js'
import { isUnreachable } from '../../tools/write-state.js'
import type { ServerConfig } from '../config/server-config.js'
import { report } from '../io/report.js'
import { CallsInFlight, outsideCalls } from './calls-in-flight.js'
import { type Answerer, closeConnection, type Connection, Connector } from './connection.js'
import { envelopeIn } from './messages.js'
import { lacksScope } from './refusals.js'

export interface UpstreamOptions {
  startupTimeout: number
  /** What a person types to log in to this server. */
  loginCommand: string
  /** For the questions that no caller takes. */
  fallback: Answerer
  /** Its tools or its problem changed. */
  onChange(): void
}

/** A call waits this long for the next try, and otherwise fails at once. */
const MAX_WAIT_FOR_RETRY_MS = 2000
/** A connection that has lasted this long has ended a row of failures. */
const STEADY_MS = 10_000
/** A longer `Retry-After` may be a mistake. */
const MAX_ASKED_WAIT_MS = 300_000
const SESSION_CHECK_MS = 2000

/** The protocol says 404. The SDK's examples, and so many servers, say 400. */
function hasForgotten({ link }: Connection, error: unknown): boolean {
  const status = httpStatusOf(error)
  const mentionsSession = /session|not initialized/i.test(detailOf(error))
  return (
    (status === 404 && (link.sessionId !== undefined || mentionsSession)) ||
    (status === 400 && mentionsSession)
  )
}

export class Upstream implements ToolServer {
  /** The last that it listed. They stay while it is away, so that the catalog holds still. */
  tools: readonly ToolDescriptor[] = []
  instructions?: string
  /** Why it is not connected. */
  problem?: string
  needsLogin = false
  readonly label: string
  readonly serial: string | undefined
  readonly pacing: ToolServer['pacing']
  readonly longInteger = markedInteger

  private connection?: Connection
  /** Each one that is open, with the number of its calls. A replaced one stays until they have ended. */
  private readonly open = new Map<Connection, number>()
  private joining?: Promise<void>
  private retry?: { timer: NodeJS.Timeout; at: number; wasAsked: boolean }
  private triedAt = 0
  private failures = 0
  private lastReply = { at: 0, runId: undefined as string | undefined }
  private isClosing = false
  private readonly connector: Connector
  private readonly calls: CallsInFlight

  constructor(
    readonly config: ServerConfig,
    private readonly options: UpstreamOptions,
  ) {
    this.label = config.name
    const isRemote = config.endpoint.type !== 'stdio'
    // Hosts that share a store reach the same remote server, but each starts a stdio server of its own.
    const group = isRemote ? `mcp-server ${config.name}` : newLocalGroup()
    this.serial = config.parallel ? undefined : group
    // It has no limit to share, and only waits after a 429.
    if (isRemote) this.pacing = { group: newLocalGroup() }
    this.calls = new CallsInFlight(config.timeout)
    const { fallback } = options
    const answer = (question: McpQuestion, signal: AbortSignal): Promise<Fields> =>
      this.calls.ask(question, signal) ?? fallback.answer(question, signal)
    const answerer = { methods: fallback.methods, answer }
    this.connector = new Connector(config, options.startupTimeout, answerer, (connection) => {
      if (this.isClosing) throw new Error('the command is ending')
      this.open.set(connection, 0)
    })
  }

  /** Resolves when the server is ready, has failed, or has had its time. A late one still joins. */
  async start(): Promise<void> {
    if (!(await this.joinedInTime()))
      this.setProblem(`has not answered within ${this.options.startupTimeout} ms (codeMode.startupTimeout)`)
  }

  /** Tries an absent HTTP server now, since that is cheap, and somebody may just have started it or logged in. */
  nudge(): Promise<void> | undefined {
    const isDue =
      this.config.endpoint.type !== 'stdio' &&
      this.retry?.wasAsked === false &&
      Date.now() - this.triedAt > 1000
    return isDue ? this.join() : undefined
  }

  /** Resolves when the server has read on past the notification. */
  async rootsChanged(): Promise<void> {
    const client = this.connection?.client
    if (client?.getProtocolEra() !== 'legacy' || !this.options.fallback.methods.includes('roots/list')) return
    const ping = (): Promise<unknown> => request(client, 'ping', {}, { timeout: SESSION_CHECK_MS })
    // The first ping comes back after its request for the roots, and the second after it has had our answer.
    await client
      .sendRootsListChanged()
      .then(ping)
      .then(ping)
      .catch(() => {})
  }

  async close(): Promise<void> {
    this.isClosing = true
    clearTimeout(this.retry?.timer)
    await Promise.all([...this.open.keys()].map(closeConnection))
  }

  async call(call: McpCall, context: ToolContext | undefined): Promise<Fields> {
    const runId = context?.codeMode?.runId
    const mayRepeat = isRead(call.descriptor)
    if (!mayRepeat) await this.checkSession(runId)
    for (let isLastTry = false; ; isLastTry = true) {
      const connection = await this.connected()
      try {
        const result = await this.using(connection, () =>
          this.calls.track(context, (signal) => callOn(connection.client, { ...call, signal })),
        )
        this.failures = 0
        this.lastReply = { at: Date.now(), runId }
        return envelopeIn(result)
      } catch (error) {
        if (!(error instanceof ServerFailure)) throw error
        if (error instanceof NotSent) {
          // A child's death is heard of a moment late. Without this, all the calls in its queue would fail in that moment.
          await connection.link.close()
          this.drop(connection, connection.link.stopped)
          if (!isLastTry) continue
        }
        const advice = this.loginAdvice(error)
        if (advice) throw new ServerFailure(error.message + advice, error.facts)
        if (isUnreachable(error)) this.drop(connection, error.message)
        if (!hasForgotten(connection, error)) throw error
        this.drop(connection)
        if (isLastTry || !mayRepeat)
          throw new ServerFailure(
            'had forgotten its session (HTTP 404). A new one is begun, so the call can be made again',
            { unknownOutcome: false },
          )
      }
    }
  }

  /** A write is never sent twice, so a session that may have lapsed since the last call is tried with a ping. */
  private async checkSession(runId: string | undefined): Promise<void> {
    const { connection, lastReply } = this
    if (connection?.link.sessionId === undefined) return
    if (lastReply.runId === runId && Date.now() - lastReply.at < SESSION_CHECK_MS) return
    await this.using(connection, () =>
      request(connection.client, 'ping', {}, { timeout: SESSION_CHECK_MS }),
    ).catch((error) => {
      if (hasForgotten(connection, error)) this.drop(connection)
    })
  }

  private async using(connection: Connection, work: () => Promise<Fields>): Promise<Fields> {
    const count = (change: number): void =>
      void (this.open.has(connection) && this.open.set(connection, this.open.get(connection)! + change))
    count(1)
    try {
      return await work()
    } finally {
      count(-1)
      this.closeReplaced()
    }
  }

  private closeReplaced(): void {
    if (this.joining) return
    for (const [connection, calls] of this.open) {
      if (connection === this.connection || calls > 0) continue
      this.open.delete(connection)
      void connection.link.close()
    }
  }

  private async connected(): Promise<Connection> {
    const wait = this.connection || this.joining ? 0 : (this.retry?.at ?? 0) - Date.now()
    if (wait > 0 && wait <= MAX_WAIT_FOR_RETRY_MS) await sleep(wait)
    if (!this.connection) await (wait <= MAX_WAIT_FOR_RETRY_MS ? this.joinedInTime() : this.nudge())
    if (this.connection) return this.connection
    const next = this.retry ? `. The next try is in ${Math.ceil((this.retry.at - Date.now()) / 1000)} s` : ''
    throw new ServerFailure((this.problem ?? 'is still starting') + next, { unknownOutcome: false })
  }

  private async joinedInTime(): Promise<boolean> {
    const controller = new AbortController()
    const overdue = sleep(this.options.startupTimeout, false, controller).catch(() => false)
    return Promise.race([this.join().then(() => true), overdue]).finally(() => controller.abort())
  }

  private join(): Promise<void> {
    clearTimeout(this.retry?.timer)
    this.retry = undefined
    return (this.joining ??= outsideCalls(() => this.connect()).finally(() => {
      this.joining = undefined
      this.closeReplaced()
    }))
  }

  private async connect(): Promise<void> {
    this.triedAt = Date.now()
    try {
      const connection = await this.connector.connect()
      const { client, link } = connection
      // The SDK's own complaints are about replies that nobody waits for any more.
      client.onerror = ({ message }) =>
        void (
          /unknown (message ID|token)/.test(message) || this.report(`had an error: ${detailOf({ message })}`)
        )
      client.onclose = () => this.drop(connection, link.stopped)
      const tools = await watchTools(
        client,
        (changed) => connection === this.connection && this.setTools(changed),
        this.connector.setUpMs,
      )
      if (!client.transport) throw new Error(link.stopped)
      if (this.problem) this.report('is ready now')
      this.connection = connection
      this.instructions = instructionsOf(client)
      this.needsLogin = false
      this.setTools(tools)
    } catch (error) {
      const status = httpStatusOf(error)
      const refusal = status ? serverFailureIn(error) : undefined
      const reason = refusal
        ? `it ${refusal.message}`
        : `${status ? `HTTP ${status}: ` : ''}${detailOf(error)}`
      const advice = this.loginAdvice(error)
      this.needsLogin = advice !== ''
      this.setProblem(`did not start: ${reason}${advice}`)
      this.retryLater(refusal?.facts.retryAfterMs)
    }
  }

  /** Without a problem the server is well, and only wants a new session. */
  private drop(connection: Connection, problem?: string): void {
    if (connection !== this.connection) return
    this.connection = undefined
    if (Date.now() - this.triedAt > STEADY_MS) this.failures = 0
    if (!problem) return void this.join()
    this.setProblem(problem)
    this.retryLater()
  }

  private retryLater(askedMs = 0): void {
    if (this.isClosing) return
    const ms = Math.max(backoffMs(this.failures++), Math.min(askedMs, MAX_ASKED_WAIT_MS))
    this.retry = { at: Date.now() + ms, wasAsked: askedMs > 0, timer: setTimeout(() => void this.join(), ms) }
  }

  /** Empty unless a login would help. */
  private loginAdvice(error: unknown): string {
    const { endpoint } = this.config
    const helps =
      endpoint.type !== 'stdio' && endpoint.oauth && (httpStatusOf(error) === 401 || lacksScope(error))
    return helps ? `. To log in, run: ${this.options.loginCommand}` : ''
  }

  private setTools(tools: readonly ToolDescriptor[]): void {
    this.tools = tools
    this.problem = undefined
    this.options.onChange()
  }

  private setProblem(problem: string): void {
    if (this.isClosing || problem === this.problem) return
    this.problem = problem
    this.report(problem)
    this.options.onChange()
  }

  private report(what: string): void {
    if (!this.isClosing) report(`Server "${this.config.name}" ${what}`)
  }
}

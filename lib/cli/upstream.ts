// The connection to one configured server.
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import {
  type ElicitRequest,
  ElicitRequestSchema,
  type ElicitResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js'
import { IDENTITY } from '../mcp/identity.js'
import { watchTools } from '../mcp/listing.js'
import { NO_TIMEOUT_MS } from '../mcp/request.js'
import { ChildTransport } from './child-transport.js'
import { reasonOf, report } from './report.js'
import type { ServerConfig } from './server-config.js'

export interface UpstreamHooks {
  /** Its tools or its problem changed. */
  onChange?(): void
  /** Puts a server's question to the user. Without it, servers are told that nobody can be asked. */
  elicit?(params: ElicitRequest['params'], signal: AbortSignal): Promise<ElicitResult>
}

/** How a server with the older HTTP+SSE transport answers the newer one's first request. */
const OLDER_TRANSPORT_STATUSES = [400, 404, 405]
const GOODBYE_MS = 700
const MAX_REASON_LENGTH = 500

function statusOf(error: unknown): number {
  return error instanceof StreamableHTTPError ? (error.code ?? 0) : 0
}

export class Upstream {
  client!: Client
  tools: readonly Tool[] = []
  /** Why its tools are missing, or cannot be called. */
  problem?: string
  private transport?: Transport
  private isClosing = false

  constructor(
    readonly config: ServerConfig,
    private readonly hooks: UpstreamHooks,
  ) {}

  /** Resolves when the server is ready, has failed, or has had its time. A late one still joins. */
  async start(timeoutMs: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined
    const overdue = new Promise<void>((resolve) => {
      const problem = `has not answered within ${timeoutMs} ms (codeMode.startupTimeout)`
      timer = setTimeout(() => resolve(this.fail(problem)), timeoutMs)
    })
    await Promise.race([this.join(), overdue])
    clearTimeout(timer)
  }

  async close(): Promise<void> {
    this.isClosing = true
    const { transport } = this
    if (transport instanceof StreamableHTTPClientTransport) {
      // A courtesy: the server drops an idle session by itself.
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(GOODBYE_MS)])
    }
    await transport?.close()
  }

  private async join(): Promise<void> {
    try {
      await this.connect()
      const tools = await watchTools(this.client, (changed) => this.setTools(changed))
      this.client.onclose = () => this.fail(`has stopped: ${this.ending() ?? 'the connection closed'}`)
      this.client.onerror = (error) => this.report(`had an error: ${reasonOf(error)}`)
      if (this.problem) this.report('is ready now')
      this.setTools(tools)
    } catch (error) {
      const status = statusOf(error) > 0 ? `HTTP ${statusOf(error)}: ` : ''
      this.fail(`did not start: ${this.ending() ?? status + reasonOf(error).slice(0, MAX_REASON_LENGTH)}`)
      void this.close()
    }
  }

  private async connect(): Promise<void> {
    const { name, endpoint } = this.config
    if (endpoint instanceof Error) throw endpoint
    if (endpoint.type === 'stdio') return this.connectOver(new ChildTransport(name, endpoint))
    const options = { requestInit: { headers: endpoint.headers } }
    const connectOverSse = (): Promise<void> =>
      this.connectOver(new SSEClientTransport(endpoint.url, options))
    if (endpoint.type === 'sse') return connectOverSse()
    try {
      await this.connectOver(new StreamableHTTPClientTransport(endpoint.url, options))
    } catch (error) {
      if (!OLDER_TRANSPORT_STATUSES.includes(statusOf(error))) throw error
      await connectOverSse().catch(() => Promise.reject(error as Error))
    }
  }

  private connectOver(transport: Transport): Promise<void> {
    const { elicit } = this.hooks
    this.transport = transport
    this.client = new Client(IDENTITY, { capabilities: elicit ? { elicitation: { form: {} } } : {} })
    if (elicit)
      this.client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => elicit(params, signal))
    return this.client.connect(transport, { timeout: NO_TIMEOUT_MS })
  }

  private ending(): string | undefined {
    return this.transport instanceof ChildTransport ? this.transport.ending : undefined
  }

  private setTools(tools: readonly Tool[]): void {
    this.tools = tools
    this.problem = undefined
    this.hooks.onChange?.()
  }

  private fail(problem: string): void {
    if (this.isClosing) return
    this.problem = problem
    this.report(problem)
    this.hooks.onChange?.()
  }

  private report(what: string): void {
    if (!this.isClosing) report(`Server "${this.config.name}" ${what}`)
  }
}

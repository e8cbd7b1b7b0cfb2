// Opens one connection to a server, in the newest revision and transport that it speaks.
import { setTimeout as sleep } from 'node:timers/promises'
import {
  Client,
  type ClientOptions,
  type FetchLike,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client'
import type { Fields } from '../../base/objects.js'
import { httpFetch } from '../../sources/http/fetch.js'
import type { McpQuestion } from '../../sources/mcp/caller.js'
import { httpStatusOf, isJsonRpcError, serverFailureIn } from '../../sources/mcp/failure.js'
import { IDENTITY } from '../../sources/mcp/identity.js'
import { isUnreachable } from '../../tools/write-state.js'
import type { ServerConfig } from '../config/server-config.js'
import { UsageError } from '../io/report.js'
import { authorizedFetch } from '../oauth/authorized-fetch.js'
import { ChildTransport } from './child-transport.js'
import { httpTransport } from './http-transport.js'
import { ServerLink } from './link.js'

/** `probe` asks for 2026-07-28, and goes on with `older` if the server declines in good order. */
type Dialect = 'probe' | 'older' | 'newest' | 'sse'

export interface Connection {
  client: Client
  link: ServerLink
}

export interface Answerer {
  /** The kinds of question that servers are told they may ask. */
  methods: readonly McpQuestion['method'][]
  answer(question: McpQuestion, signal: AbortSignal): Promise<Fields>
}

/** How a server with the older HTTP+SSE transport answers the newer one's first request. */
const OLDER_TRANSPORT_STATUSES = [400, 404, 405]
/** Some older servers ignore a method that they do not know. One that is only slow is recognised later. */
const PROBE_MS = { stdio: 1500, http: 5000, sse: 5000 }
/** `npx` may have to install the server first. */
const HANDSHAKE_MS = { stdio: 600_000, http: 60_000, sse: 60_000 }
const GOODBYE_MS = 700

export async function closeConnection({ link }: Connection): Promise<void> {
  if (link.inner instanceof StreamableHTTPClientTransport) {
    // A courtesy: the server drops an idle session by itself.
    await Promise.race([
      link.inner.terminateSession().catch(() => {}),
      sleep(GOODBYE_MS, undefined, { ref: false }),
    ])
  }
  await link.close()
}

export class Connector {
  /** For each request that sets a connection up. A server that is allowed more time gets it here too. */
  readonly setUpMs: number
  private first: Dialect
  private readonly fetch: FetchLike

  constructor(
    private readonly config: ServerConfig,
    startupTimeout: number,
    private readonly answerer: Answerer,
    /** Hears of each connection before it is ready, so that it can be closed. */
    private readonly onOpen: (connection: Connection) => void,
  ) {
    const { endpoint, timeout = 0 } = config
    this.setUpMs = Math.max(HANDSHAKE_MS[endpoint.type], startupTimeout, timeout)
    this.first = endpoint.type === 'sse' ? 'sse' : 'probe'
    this.fetch =
      endpoint.type !== 'stdio' && endpoint.oauth ? authorizedFetch(endpoint.url, timeout) : httpFetch
  }

  async connect(): Promise<Connection> {
    const tried = new Set<Dialect>()
    let failure: unknown
    for (let dialect: Dialect | undefined = this.first; dialect && !tried.has(dialect);) {
      tried.add(dialect)
      const connection = this.open(dialect)
      try {
        await connection.client.connect(connection.link, { timeout: this.setUpMs })
        // A server that the probe has upset is spared it from now on.
        if (dialect === 'older') this.first = dialect
        return connection
      } catch (error) {
        const { ending } = connection.link
        await connection.link.close()
        // A fallback's complaint says less than the one that led to it.
        if (dialect === 'probe' || dialect === 'older' || !failure)
          failure = ending && dialect !== 'sse' ? new Error(ending) : error
        dialect = this.nextAfter(dialect, error)
      }
    }
    // A child that fails at once is not started twice for each try.
    if (this.config.endpoint.type === 'stdio') this.first = 'older'
    throw failure
  }

  private nextAfter(dialect: Dialect, error: unknown): Dialect | undefined {
    const status = httpStatusOf(error) ?? 0
    const cause = (error as Error).cause ?? error
    // A rate limit or a missing scope, which says nothing about the revision.
    if (status && serverFailureIn(error)) return undefined
    // A proxy may forbid just the methods that it does not know.
    if (status === 403 && dialect === 'probe') return 'older'
    if (
      dialect === 'sse' ||
      status === 401 ||
      status === 403 ||
      isUnreachable(error) ||
      cause instanceof UsageError
    )
      return undefined
    if (isJsonRpcError(error as Fields) || /-32022/.test((error as Error).message)) return 'newest'
    if (OLDER_TRANSPORT_STATUSES.includes(status)) return 'sse'
    return dialect === 'probe' ? 'older' : undefined
  }

  private open(dialect: Dialect): Connection {
    const { name, endpoint } = this.config
    const link = new ServerLink((link) =>
      endpoint.type === 'stdio'
        ? new ChildTransport(name, endpoint, link.read)
        : httpTransport({ ...endpoint, type: dialect === 'sse' ? 'sse' : 'http' }, this.fetch, link),
    )
    const { methods } = this.answerer
    const probe = { timeoutMs: PROBE_MS[endpoint.type] }
    const versionNegotiation: ClientOptions['versionNegotiation'] =
      dialect === 'probe'
        ? { mode: 'auto', probe }
        : dialect === 'newest'
          ? { mode: { pin: '2026-07-28' } }
          : undefined
    const client = new Client(IDENTITY, {
      versionNegotiation,
      capabilities: {
        ...(methods.includes('elicitation/create') && { elicitation: { form: {} } }),
        ...(methods.includes('roots/list') && { roots: { listChanged: true } }),
      },
    })
    for (const method of methods) {
      client.setRequestHandler(
        method,
        ({ params }, { mcpReq }) => this.answerer.answer({ method, params }, mcpReq.signal) as never,
      )
    }
    const connection = { client, link }
    this.onOpen(connection)
    return connection
  }
}

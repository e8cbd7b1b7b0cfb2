// `codemode-isolate mcp --http PORT`: the same as Streamable HTTP, for any number of clients.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, isInitializeRequest } from '@modelcontextprotocol/server'
import { serverFactory } from '../../adapters/mcp/server.js'
import type { Config } from '../config/config.js'
import { openStore } from '../gateway/store.js'
import { reasonOf, report, UsageError } from '../io/report.js'
import { Access, hostInUrl } from './access.js'
import { GatewayService, unanswered } from './service.js'
import { refusal, Sessions } from './sessions.js'

/** Longer than clients and proxies keep an idle connection, so that none sends a call into one that is closing. */
const KEEP_ALIVE_MS = 125_000

/** Resolves with the exit code when `stop` has fired. */
export async function serveHttp(
  config: Config,
  port: number,
  host = '127.0.0.1',
  stop: AbortSignal,
): Promise<number> {
  const access = new Access(host, config.settings)
  const service = new GatewayService(config, await openStore(config.settings), () => {
    stateless.notify.toolsChanged()
    for (const server of sessions.servers) server.sendToolListChanged().catch(() => {}) // Its client has gone.
  })
  const newServer = serverFactory({
    listChanged: true,
    hasJobs: service.jobs !== undefined,
    trustsClaims: false,
    offer: () => service.offer(),
  })
  const stateless = createMcpHandler(newServer)
  const sessions = new Sessions(newServer)

  async function fetch(request: Request): Promise<Response> {
    const authInfo = access.check(request)
    if (authInfo instanceof Response) return authInfo
    if (!['/', '/mcp', '/mcp/'].includes(new URL(request.url).pathname))
      return refusal(404, 'MCP is served at /mcp')
    const sessionId = request.headers.get('mcp-session-id')
    if (sessionId) return sessions.continue(sessionId, request, authInfo)
    const body: unknown = await request
      .clone()
      .json()
      .catch(() => undefined)
    return isInitializeRequest(body)
      ? sessions.begin(request, authInfo)
      : stateless.fetch(request, { authInfo })
  }

  const handle = toNodeHandler({ fetch }, { onerror: (error) => report(reasonOf(error)) })
  const listener = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void handle(request, response),
  )
  try {
    await once(listener.listen(port, host), 'listening')
  } catch (error) {
    throw new UsageError(`Cannot serve at ${hostInUrl(host)}:${port}: ${reasonOf(error)}`)
  }
  // All callers share the servers. So none may name roots for the others, which could widen what a server lets them reach.
  service.start({
    methods: access.hasTokens ? ['elicitation/create'] : ['elicitation/create', 'roots/list'],
    answer: (question) => Promise.resolve(unanswered(question)),
  })
  report(`Serving MCP at http://${hostInUrl(host)}:${(listener.address() as AddressInfo).port}/mcp`)

  if (!stop.aborted) await once(stop, 'abort')
  listener.close()
  await service.drain()
  await Promise.allSettled([stateless.close(), ...sessions.servers.map((server) => server.close())])
  listener.closeAllConnections()
  await service.close()
  return 0
}

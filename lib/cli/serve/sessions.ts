// Sessions for HTTP clients of the revisions up to 2025-11-25, without which they could not be asked anything.
import { randomUUID } from 'node:crypto'
import {
  type AuthInfo,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server'

/** Few clients end their session. One that finds it gone begins another. */
const IDLE_MS = 24 * 3_600_000
/** For each token, so that no caller can crowd out another's. */
const MAX_SESSIONS = 1000

interface Session {
  server: Server
  transport: WebStandardStreamableHTTPServerTransport
  timer: NodeJS.Timeout
}

export function refusal(status: number, message: string, headers?: Record<string, string>): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status, headers })
}

export class Sessions {
  /** By token, then by id, the longest unused first. */
  private readonly byToken = new Map<string | undefined, Map<string, Session>>()

  constructor(private readonly newServer: () => Server) {}

  get servers(): Server[] {
    return [...this.byToken.values()].flatMap((sessions) =>
      [...sessions.values()].map(({ server }) => server),
    )
  }

  async begin(request: Request, authInfo: AuthInfo | undefined): Promise<Response> {
    const sessions = this.byToken.get(authInfo?.token) ?? new Map<string, Session>()
    this.byToken.set(authInfo?.token, sessions)
    const server = this.newServer()
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized(id) {
        const [oldest] = sessions.values()
        if (sessions.size >= MAX_SESSIONS) void oldest!.server.close()
        const timer = setTimeout(() => void server.close(), IDLE_MS).unref()
        sessions.set(id, { server, transport, timer })
        server.onclose = () => void (sessions.delete(id), clearTimeout(timer))
      },
    })
    await server.connect(transport)
    return transport.handleRequest(request, { authInfo })
  }

  async continue(id: string, request: Request, authInfo: AuthInfo | undefined): Promise<Response> {
    const sessions = this.byToken.get(authInfo?.token)
    const session = sessions?.get(id)
    if (!session) return refusal(404, 'Session not found')
    sessions!.delete(id)
    sessions!.set(id, session)
    session.timer.refresh()
    return session.transport.handleRequest(request, { authInfo })
  }
}

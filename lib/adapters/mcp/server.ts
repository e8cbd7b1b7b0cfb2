// A code mode as MCP servers, which speak revision 2026-07-28 and the older ones.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import type { CodeMode } from '../shared/code-mode.js'
import type { Fields } from '../../base/objects.js'
import { type Caller, canAnswer } from '../../sources/mcp/caller.js'
import { IDENTITY } from '../../sources/mcp/identity.js'
import { cancellable } from '../../sources/mcp/request.js'
import { callTool, conversationOf, progressSender } from './call-tool.js'
import { descriptorsOf, SERVER_INSTRUCTIONS } from './descriptors.js'
import { checkedOffer, type Offer } from './offer.js'
import { Rounds } from './rounds.js'

/** @internal */
export interface Service {
  /** What serves the request that has just come. Only a call has a caller. */
  offer(clientCapabilities: unknown, caller?: Caller): Offer | Promise<Offer>
  listChanged: boolean
  /** Without a token, each session is a conversation of its own. */
  separatesSessions: boolean
}

/** @internal It serves revision 2026-07-28 or a later one. */
export function isModern(server: Server): boolean {
  return (server.getNegotiatedProtocolVersion() ?? '') >= '2026-07-28'
}

function envelopeOf({ mcpReq }: ServerContext): Fields | undefined {
  return mcpReq.envelope
}

/** @internal The servers share the runs that wait for an answer, since each round of a call may meet a new one. */
export function serverFactory(service: Service): () => Server {
  const rounds = new Rounds()
  return () => {
    const server = new Server(IDENTITY, {
      capabilities: { tools: { listChanged: service.listChanged } },
      instructions: SERVER_INSTRUCTIONS,
    })
    server.onclose = () => rounds.closed(server)
    const capabilitiesFor = (context: ServerContext): unknown =>
      isModern(server) ? envelopeOf(context)?.[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities()

    server.setRequestHandler('tools/list', async (_request, context) => ({
      tools: descriptorsOf(await service.offer(capabilitiesFor(context))),
    }))
    server.setRequestHandler('tools/call', ({ params: { name, arguments: args } }, context) => {
      const { mcpReq, http, sessionId } = context
      const capabilities = capabilitiesFor(context)
      const serve = async (caller: Caller, signal: AbortSignal) =>
        callTool(await service.offer(capabilities, caller), { name, args, caller, signal, mcp: context })
      const client: Omit<Caller, 'ask'> = {
        conversation: conversationOf(
          http?.authInfo?.token,
          service.separatesSessions ? sessionId : undefined,
        ),
        canAnswer: (method) => canAnswer(capabilities, method),
        onProgress: progressSender(mcpReq._meta?.progressToken, (notification) =>
          mcpReq.notify({ ...notification, params: { ...notification.params } }),
        ),
      }
      if (!isModern(server)) {
        const ask: Caller['ask'] = (question, signal) =>
          cancellable(signal, (options) => mcpReq.send(question, options))
        return serve({ ...client, ask }, mcpReq.signal)
      }
      const fingerprint = JSON.stringify([client.conversation, name, Object.entries(args ?? {}).sort()])
      const round = {
        ...client,
        fingerprint,
        state: mcpReq.requestState(),
        answers: mcpReq.inputResponses,
        signal: mcpReq.signal,
        connection: http ? undefined : server,
      }
      return rounds.play(round, serve) as Promise<CallToolResult>
    })
    return server
  }
}

/**
 * What `serveStdio` and `createMcpHandler` of `@modelcontextprotocol/server` take. Each call of the function gives a
 * new server. Make one factory for a code mode, and keep it. Without `onApproval` in the config, approvals are
 * asked through elicitation.
 */
export function createMcpServerFactory(codeMode: CodeMode): () => Server {
  const offer = checkedOffer('createMcpServerFactory', codeMode)
  return serverFactory({ offer: () => offer, listChanged: false, separatesSessions: true })
}

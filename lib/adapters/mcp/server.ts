// A code mode as MCP servers, which speak revision 2026-07-28 and the older ones.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  McpServer,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { idOf } from '../../base/ids.js'
import type { Fields } from '../../base/objects.js'
import { type McpCaller, canAnswer } from '../../sources/mcp/caller.js'
import { IDENTITY } from '../../sources/mcp/identity.js'
import { cancellable } from '../../sources/mcp/request.js'
import type { ServedCodeMode } from '../shared/code-mode.js'
import { callTool, contextOf, progressSender } from './call-tool.js'
import { conversationOf, digestOf } from './conversation.js'
import { descriptorsOf, SERVER_INSTRUCTIONS } from './descriptors.js'
import { Duplicates } from './duplicates.js'
import { checkedOffer, type Offer } from './offer.js'
import { LostOutcomes } from './reissue.js'
import type { CallResult } from './results.js'
import { Rounds } from './rounds.js'
import { tasksExtension } from './tasks.js'

/** @internal */
export interface Service {
  /** What serves the request that has just come. Only a call has a caller. */
  offer(clientCapabilities: unknown, caller?: McpCaller): Offer | Promise<Offer>
  listChanged: boolean
  /** Its runs may be jobs. */
  hasJobs?: boolean
  /** The application has verified each token, so its claims say who is calling. */
  trustsClaims: boolean
  /** Where a config names conversations itself. */
  conversationOf?(context: object, fallback: string): string | undefined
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
  const lostOutcomes = new LostOutcomes()
  const duplicates = new Duplicates<object>()
  function conversationFor(context: ServerContext): string {
    const { mcpReq, http, sessionId } = context
    const { trustsClaims } = service
    const own = conversationOf({ authInfo: http?.authInfo, trustsClaims, sessionId, meta: mcpReq._meta })
    return service.conversationOf?.(contextOf({ signal: mcpReq.signal, mcp: context }), own) ?? own
  }
  const tasks =
    service.hasJobs &&
    tasksExtension((context) => {
      const capabilities = envelopeOf(context)?.[CLIENT_CAPABILITIES_META_KEY]
      return {
        offer: () => service.offer(capabilities),
        conversation: conversationFor(context),
        context: { mcp: context },
        canElicit: canAnswer(capabilities, 'elicitation/create'),
      }
    })
  return () => {
    // Only this class sets extensions up. The handlers are our own, as the tools differ by caller.
    const { server } = new McpServer(IDENTITY, {
      instructions: SERVER_INSTRUCTIONS,
      extensions: tasks ? [tasks] : [],
    })
    server.registerCapabilities({ tools: { listChanged: service.listChanged } })
    server.onclose = () => rounds.closed(server)
    const capabilitiesFor = (context: ServerContext): unknown =>
      isModern(server) ? envelopeOf(context)?.[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities()

    server.setRequestHandler('tools/list', async (_request, context) => ({
      tools: await descriptorsOf(
        await service.offer(capabilitiesFor(context)),
        contextOf({ signal: context.mcpReq.signal, mcp: context }),
      ),
    }))
    server.setRequestHandler('tools/call', ({ params: { name, arguments: args } }, context) => {
      const { mcpReq, http, sessionId } = context
      const capabilities = capabilitiesFor(context)
      const { signal } = mcpReq
      const conversation = conversationFor(context)
      const fingerprint = digestOf(JSON.stringify([conversation, name, Object.entries(args ?? {}).sort()]))
      const asTask =
        tasks && declaresTasksExtension(context)
          ? (runId: string) => tasks.create(context, { context: { runId } }) as Promise<CallResult>
          : undefined
      const request = { name, args, mcp: context, fingerprint, lostOutcomes, asTask }
      const serve = async (caller: McpCaller, signal: AbortSignal) =>
        callTool(await service.offer(capabilities, caller), { ...request, caller, signal })
      const client: Omit<McpCaller, 'ask'> = {
        conversation,
        canAnswer: (method) => canAnswer(capabilities, method),
        onProgress: progressSender(mcpReq._meta?.progressToken, (notification) =>
          mcpReq.notify({ ...notification, params: { ...notification.params } }),
        ),
      }
      const ask: McpCaller['ask'] = (question, signal) =>
        cancellable(signal, (options) => mcpReq.send(question, options))
      const state = isModern(server) ? mcpReq.requestState() : undefined
      const isUnique = state !== undefined
      const key =
        fingerprint + JSON.stringify(isUnique ? [state] : [http ? sessionId : idOf(server), mcpReq.id])

      return duplicates.reply({ key, isUnique, signal }, (isAfterCancel) => {
        if (!isModern(server)) return serve({ ...client, ask }, signal)
        const round = { ...client, fingerprint, signal, connection: http ? undefined : server }
        // A cancelled round has ended its run, so the call begins again, and goes on from that run.
        return rounds.play(isAfterCancel ? round : { ...round, state, answers: mcpReq.inputResponses }, serve)
      }) as Promise<CallToolResult>
    })
    return server
  }
}

/**
 * What `serveStdio` and `createMcpHandler` of `@modelcontextprotocol/server` take. Each call of the function gives a
 * new server. Make one factory for a code mode, and keep it. Without `onApproval` in the config, approvals are
 * asked through elicitation.
 */
export function createMcpServerFactory(codeMode: ServedCodeMode): () => Server {
  const offer = checkedOffer('createMcpServerFactory', codeMode)
  return serverFactory({
    offer: () => offer,
    listChanged: false,
    hasJobs: offer.entry.stored?.jobs !== undefined,
    trustsClaims: true,
    conversationOf: (context, conversation) => offer.entry.callerOf(context, { conversation }).conversation,
  })
}

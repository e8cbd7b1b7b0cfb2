// A code mode as a server of SDK 1, which speaks the revisions up to 2025-11-25.
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  ResultSchema,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js'
import type { CodeMode } from '../shared/code-mode.js'
import { type Caller, canAnswer } from '../../sources/mcp/caller.js'
import { IDENTITY } from '../../sources/mcp/identity.js'
import { cancellable } from '../../sources/mcp/request.js'
import { callTool, conversationOf, progressSender } from './call-tool.js'
import { descriptorsOf, SERVER_INSTRUCTIONS } from './descriptors.js'
import { checkedOffer } from './offer.js'

/**
 * A server that offers the code tool, and the search tool if there is one. Connect it to a transport of
 * `@modelcontextprotocol/sdk`. Without `onApproval` in the config, approvals are asked through elicitation.
 */
export function createMcpServer(codeMode: CodeMode): Server {
  const offer = checkedOffer('createMcpServer', codeMode)
  const server = new Server(IDENTITY, {
    capabilities: { tools: { listChanged: false } },
    instructions: SERVER_INSTRUCTIONS,
  })
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: descriptorsOf(offer) }))
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    const caller: Caller = {
      conversation: conversationOf(extra.authInfo?.token, extra.sessionId),
      canAnswer: (method) => canAnswer(server.getClientCapabilities(), method),
      ask: (question, signal) =>
        cancellable(signal, (options) => extra.sendRequest(question as ServerRequest, ResultSchema, options)),
      onProgress: progressSender(params._meta?.progressToken, extra.sendNotification),
    }
    return callTool(offer, {
      name: params.name,
      args: params.arguments,
      caller,
      signal: extra.signal,
      mcp: extra,
    })
  })
  return server
}

// The conversation of an MCP request, for a config that has no `conversation`: who calls, and from which chat.
import { createHash } from 'node:crypto'
import type { AuthInfo } from '@modelcontextprotocol/server'
import { type Fields, isObject } from '../../base/objects.js'

/** The conversation of whoever shows no token, on a connection that is the only one. */
export const LOCAL_CONVERSATION = 'local'

const USER_CLAIM = /^(sub|subject|user_?id)$/i
/** One user may have a token for each of several tenants. */
const REALM_CLAIM = /^iss$|(^|[/:_])(tid|org|organi[sz]ation|tenant|workspace|account|team)(_?id)?$/i
/** Where ChatGPT and VS Code name the chat. */
const CHAT_KEYS = ['openai/session', 'vscode.conversationId']

export interface RequestOrigin {
  authInfo?: AuthInfo
  /** The application has verified the token, so what it says of its holder is true. */
  trustsClaims: boolean
  sessionId?: string
  meta?: Fields
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

function claimsOf(token: string): Fields {
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString())
    return isObject(claims) ? claims : {}
  } catch {
    return {} // It is no JWT.
  }
}

/** What stays the same when a token is refreshed. `clientId` alone will not do: it names an app, which users share. */
function userOf({ token, clientId, extra }: AuthInfo): string | undefined {
  const claims = Object.entries({ ...claimsOf(token), ...extra }).filter(
    ([, value]) => (typeof value === 'string' && value !== '') || typeof value === 'number',
  )
  if (!claims.some(([name]) => USER_CLAIM.test(name))) return undefined
  const lasting = claims.filter(([name]) => USER_CLAIM.test(name) || REALM_CLAIM.test(name))
  return `user-${digestOf(JSON.stringify([clientId, lasting.sort()]))}`
}

/** `<holder>/<chat>`, or the holder alone where chats cannot be told apart. */
export function conversationOf({ authInfo, trustsClaims, sessionId, meta }: RequestOrigin): string {
  const named = CHAT_KEYS.map((key) => meta?.[key]).find((id) => typeof id === 'string' && id !== '')
  const session = sessionId && `session-${sessionId}`
  // A session outlasts a token that may be refreshed, and says nothing of its holder.
  const holder =
    (trustsClaims && ((authInfo && userOf(authInfo)) ?? session)) ||
    (authInfo?.token ? `token-${digestOf(authInfo.token)}` : LOCAL_CONVERSATION)
  const chat = named === undefined ? session : `chat-${digestOf(named as string)}`
  return chat && chat !== holder ? `${holder}/${chat}` : holder
}

/** All the chats of a holder guard each other's writes, since a client that reconnects has a new session. */
export function inConversation(conversation: string): { conversation: string; ledgerKey: string } {
  return { conversation, ledgerKey: conversation.split('/')[0]! }
}

// One call of an operation, from the program's arguments to its reply.
import { newId } from '../../base/ids.js'
import { DEFAULT_TIMEOUT_MS, defaultLimits } from '../../base/limits.js'
import type { Fields } from '../../base/objects.js'
import { callScopeOf } from '../../tools/host-tool.js'
import { later } from '../../tools/pacing/timers.js'
import type { ToolContext } from '../../tools/types.js'
import { invalidArguments } from '../../tools/validation.js'
import { readBytes } from '../http/read-bytes.js'
import { withinTimeout } from '../../base/timeout.js'
import { hasCredentials, readHeaders, Redactor } from './credentials.js'
import { BadArgument, finalError } from './errors.js'
import { Exchange } from './exchange.js'
import type { IdempotencyKey } from './idempotency.js'
import { type InputRules, refuseOmissions } from './omissions.js'
import type { Fetch } from './options.js'
import { isPaged, LOST_PAGE, Paging } from './paging.js'
import { dataOfBody } from './reply.js'
import type { ReplyType } from './reply-types.js'
import { buildRequest, type HttpRequest, type Route } from './request.js'
import type { Server } from './servers.js'

export const RAW_REPLY_TYPE = '{ status: number; headers: Record<string, string>; body: unknown }'

/** A write whose run has ended gets this long to be answered, so that its outcome can be recorded. */
const WRITE_GRACE_MS = 5000

/** What all of an API's operations share. */
export interface Api {
  headers: Headers | ((context: ToolContext) => unknown)
  keyNames: Set<string>
  fetch: Fetch
  timeoutMs: number
  idempotencyHeader?: string
}

export interface Endpoint extends Route, InputRules {
  server?: Server
  idempotencyKey?: IdempotencyKey
  /** By status. */
  replyTypes: Map<string, ReplyType[]>
}

function asRefusal(id: string, thrown: unknown): unknown {
  return thrown instanceof BadArgument ? invalidArguments(id, thrown.message) : thrown
}

/** What can be said before anyone is asked to approve the call. */
export function checkInput(endpoint: Endpoint, args: unknown): void {
  try {
    refuseOmissions(endpoint, args)
  } catch (thrown) {
    throw asRefusal(endpoint.id, thrown)
  }
}

async function requestOf(
  endpoint: Endpoint,
  server: URL,
  args: Fields,
  headers: Headers,
  context?: ToolContext,
): Promise<HttpRequest> {
  const { id, idempotencyKey } = endpoint
  const key = idempotencyKey && {
    [idempotencyKey.parameter.key]: idempotencyKey.of(context?.codeMode?.callId ?? newId()),
  }
  try {
    for (const warning of refuseOmissions(endpoint, args, headers))
      callScopeOf(context)?.warn(`${id}: ${warning}`)
    return await buildRequest(endpoint, server, { ...args, ...key }, headers)
  } catch (thrown) {
    throw asRefusal(id, thrown)
  }
}

function promisedFor({ replyTypes, method }: Endpoint, status: number): ReplyType[] {
  if (method === 'HEAD' || status === 204 || status === 205) return []
  // Servers answer 201 where the document says 200, and the other way round.
  const standIn = status === 202 ? undefined : (replyTypes.get('200') ?? replyTypes.get('201'))
  return replyTypes.get(String(status)) ?? replyTypes.get('2XX') ?? standIn ?? []
}

function signalOf(ofRun: AbortSignal | undefined, isRead: boolean): AbortSignal | undefined {
  if (!ofRun || isRead) return ofRun
  // A signal of its own: Node warns when the run's has more than ten listeners.
  const ended = AbortSignal.any([ofRun])
  const controller = new AbortController()
  ended.addEventListener('abort', () => later(WRITE_GRACE_MS, () => controller.abort(ended.reason)))
  return controller.signal
}

export async function callEndpoint(
  api: Api,
  endpoint: Endpoint,
  args: Fields,
  context?: ToolContext,
): Promise<unknown> {
  const { id, isRead, server } = endpoint
  if (!server)
    throw finalError(`${id} cannot be called: its document names no server. The host must give a baseUrl`)
  const scope = callScopeOf(context)
  const warn = (problem: string): void => scope?.warn(`${id}: ${problem}`)
  const headers =
    typeof api.headers === 'function'
      ? readHeaders(await api.headers(context ?? ({} as ToolContext)))
      : api.headers
  if (server.refusesCredentials && hasCredentials(headers)) {
    throw finalError(
      `${id} was not called: the document's first server is plain http, which would show the credentials to the network. The host must choose a server with baseUrl`,
    )
  }
  const paging = isPaged(endpoint) ? new Paging(endpoint, server.url, args, scope) : undefined
  const request = await requestOf(endpoint, server.url, args, headers, context)
  if (paging?.isLost) return LOST_PAGE
  request.url = paging?.url ?? request.url
  const { replies, errors } = Redactor.of(headers, server.url, api.keyNames)
  context?.abortSignal?.throwIfAborted()

  const exchange = new Exchange({
    id,
    isRead,
    fetch: api.fetch,
    redactor: errors,
    onWritten: () => scope?.returned(),
  })
  const limit = scope?.maxReplyBytes ?? defaultLimits(DEFAULT_TIMEOUT_MS).maxToolResultBytes
  const { response, url, bytes, isCut } = await withinTimeout(
    api.timeoutMs,
    signalOf(context?.abortSignal, isRead),
    async (signal) => {
      const answer = await exchange.send(request, signal)
      return { ...answer, ...(await readBytes(answer.response, limit)) }
    },
  ).catch((thrown: unknown) => {
    throw exchange.errorOf(thrown)
  })
  if (isCut) {
    throw finalError(
      `${id}: the request succeeded, but its reply is larger than ${limit} bytes (maxToolResultBytes). Ask for less`,
    )
  }

  const { status } = response
  const body = dataOfBody(bytes, response.headers.get('content-type'), promisedFor(endpoint, status), warn)
  const page = paging?.take({ url, link: response.headers.get('link'), body })
  const shownHeaders = (): Fields =>
    Object.fromEntries([...response.headers].filter(([name]) => name !== 'set-cookie'))
  const reply = replies.data(page ?? (scope?.raw ? { status, headers: shownHeaders(), body } : body))
  if (replies.hasRedacted) warn("its reply held one of the host's credentials, which now reads [redacted]")
  return reply
}

// One call of an operation, from the program's arguments to its reply.
import { newId } from '../../base/ids.js'
import { DEFAULT_TIMEOUT_MS, defaultLimits } from '../../base/limits.js'
import type { Fields } from '../../base/objects.js'
import { callScopeOf } from '../../tools/host-tool.js'
import { later } from '../../tools/pacing/timers.js'
import type { ToolContext } from '../../tools/types.js'
import { invalidArguments } from '../../tools/validation.js'
import { hasCredentials, readHeaders, Redactor } from './credentials.js'
import { BadArgument } from './errors.js'
import { type Caller, Exchange } from './exchange.js'
import type { IdempotencyKey } from './idempotency.js'
import { dataOfBody, type ExpectedReply, readBytes } from './reply.js'
import { buildRequest, type HttpRequest, type Route } from './request.js'
import type { Server } from './servers.js'

export const RAW_REPLY_TYPE = '{ status: number; headers: Record<string, string>; body: unknown }'

/** A write whose run has ended gets this long to be answered, so that its outcome can be recorded. */
const WRITE_GRACE_MS = 5000

/** What all of an API's operations share. */
export interface Api {
  headers: Headers | ((context: ToolContext) => unknown)
  keyNames: Set<string>
  fetch: Caller['fetch']
}

export interface Endpoint extends Route {
  id: string
  isRead: boolean
  server?: Server
  idempotencyKey?: IdempotencyKey
  expected: ExpectedReply
}

function finalError(message: string): Error {
  return Object.assign(new Error(message), { retryable: false })
}

function requestOf(
  endpoint: Endpoint,
  server: URL,
  args: Fields,
  headers: Headers,
  callId: string,
): HttpRequest {
  const { id, method, isRead, idempotencyKey } = endpoint
  if (method === 'TRACE') throw finalError(`${id} cannot be called: fetch sends no TRACE request`)
  const key = idempotencyKey && { [idempotencyKey.parameter.key]: idempotencyKey.of(callId) }
  try {
    const request = buildRequest(endpoint, server, { ...args, ...key }, headers)
    if (isRead && request.body !== undefined)
      throw new BadArgument(`/body cannot be sent: fetch allows none with ${method}`)
    return request
  } catch (thrown) {
    throw thrown instanceof BadArgument ? invalidArguments(id, thrown.message) : thrown
  }
}

function signalOf(ofRun: AbortSignal | undefined, isRead: boolean): AbortSignal | undefined {
  // A signal of its own: Node warns when the run's has more than ten listeners.
  const ended = ofRun && AbortSignal.any([ofRun])
  if (!ended || isRead) return ended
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
  const { id, isRead, server, expected } = endpoint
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
  const request = requestOf(endpoint, server.url, args, headers, context?.codeMode?.callId ?? newId())
  const { replies, errors } = Redactor.of(headers, server.url, api.keyNames)
  context?.abortSignal?.throwIfAborted()
  const signal = signalOf(context?.abortSignal, isRead)
  const exchange = new Exchange({
    id,
    isRead,
    fetch: api.fetch,
    signal,
    redactor: errors,
    onWritten: () => scope?.returned(),
  })

  const response = await exchange.send(request)
  const limit = scope?.maxReplyBytes ?? defaultLimits(DEFAULT_TIMEOUT_MS).maxToolResultBytes
  const { bytes, isCut } = await readBytes(response, limit).catch((thrown: unknown) => {
    throw exchange.broken(thrown)
  })
  if (isCut) {
    throw finalError(
      `${id}: the request succeeded, but its reply is larger than ${limit} bytes (maxToolResultBytes). Ask for less`,
    )
  }
  const body = dataOfBody(bytes, response.headers, expected, warn)
  const shownHeaders = (): Fields =>
    Object.fromEntries([...response.headers].filter(([name]) => name !== 'set-cookie'))
  const reply = replies.data(scope?.raw ? { status: response.status, headers: shownHeaders(), body } : body)
  if (replies.hasRedacted) warn("its reply held one of the host's credentials, which now reads [redacted]")
  return reply
}

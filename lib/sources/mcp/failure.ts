// Why a request to a server failed. Whether a write may have run is judged from that in tools/write-state.ts.
import { type Fields, isObject, messageOf } from '../../base/objects.js'
import { THROTTLED } from '../../tools/pacing/types.js'
import { causesOf, isUnreachable, writeFailureOf } from '../../tools/write-state.js'

const MAX_DETAIL = 300

/** What was seen of a request that failed. */
interface Facts {
  status?: number
  /** Only where it is known whether the request left, and no reply came. */
  unknownOutcome?: boolean
  retryAfterMs?: number
  [THROTTLED]?: true
}

/** The message continues "its MCP server". */
export class ServerFailure extends Error {
  constructor(
    message: string,
    readonly facts: Facts,
    cause?: unknown,
  ) {
    super(message, { cause })
  }
}

/** The connection had ended before the request could leave. */
export class NotSent extends ServerFailure {
  constructor(message: string) {
    super(message, { unknownOutcome: false })
  }
}

/** The request has left, and its reply will not come. */
export class NoReply extends ServerFailure {
  constructor(message: string, cause?: unknown) {
    super(message, { unknownOutcome: true }, cause)
  }
}

/** The SDK wraps what a transport throws. */
export function serverFailureIn(error: unknown): ServerFailure | undefined {
  return causesOf(error).find((cause): cause is Fields & ServerFailure => cause instanceof ServerFailure)
}

export function httpStatusOf(error: unknown): number | undefined {
  const known = serverFailureIn(error)?.facts.status
  if (known) return known
  for (const { code, data, name, message } of causesOf(error)) {
    if (isJsonRpcError({ code, name })) return undefined
    if (name === 'UnauthorizedError' || message === 'Unauthorized') return 401
    if (name === 'InsufficientScopeError') return 403
    // The transport for SSE gives it only in words.
    const status =
      (isObject(data) && data.status) || code || Number(/\(HTTP (\d+)\)/.exec(String(message))?.[1])
    if (typeof status === 'number' && status >= 300 && status < 600) return status
  }
  return undefined
}

/** The server's own answer. */
export function isJsonRpcError({ code, name }: Fields): boolean {
  return typeof code === 'number' && (code < 0 || name === 'McpError' || name === 'ProtocolError')
}

export function inOneLine(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim()
  return line.length > MAX_DETAIL ? `${line.slice(0, MAX_DETAIL)}…` : line
}

/** In one line, from the innermost cause, since `fetch` says only "fetch failed". */
export function detailOf(error: unknown): string {
  const cause = causesOf(error).at(-1) ?? error
  const text = messageOf(cause) || String((cause as Fields).code)
  // A validator's list of issues helps nobody.
  if (/"code":\s*"(invalid_|unrecognized_)|^Invalid result for/.test(text))
    return 'its reply does not follow the protocol'
  return inOneLine(text.replace(/^.*Error POSTing to endpoint[^:]*:/, ''))
}

/** Many servers say only "Invalid params", and keep the reason, or the address to visit, in `data`. */
export function withData(error: unknown): unknown {
  if (!(error instanceof Error) || !isObject(error) || !isJsonRpcError(error)) return error
  const { data } = error
  const visits =
    isObject(data) && Array.isArray(data.elicitations) ? (data.elicitations as (Fields | null)[]) : []
  const urls = visits.map((visit) => visit?.url).filter((url) => typeof url === 'string')
  const text = inOneLine(typeof data === 'string' ? data : (JSON.stringify(data ?? undefined) ?? ''))
  if (urls.length > 0) error.message += ` (the user must first open ${urls.join(' and ')})`
  else if (!error.message.includes(text)) error.message += ` (${text})`
  return error
}

const MEANINGS: Record<number, string> = {
  401: 'the credentials are missing or were refused',
  403: 'access is denied',
  429: 'too many requests',
}

/** Undefined for an error that the server itself gave as its answer. */
export function failureOf(error: unknown, isConnected: boolean): ServerFailure | undefined {
  if (error instanceof ServerFailure) return error
  const status = httpStatusOf(error)
  if (status !== undefined) {
    const said = [MEANINGS[status], detailOf(error)].filter(Boolean).join('. It said: ')
    const facts: Facts = { status, ...(status === 429 && { [THROTTLED]: true }) }
    return new ServerFailure(`answered HTTP ${status}${said && `: ${said}`}`, facts, error)
  }
  // The HTTP layer says so itself when a proxy lets no request through.
  if (isUnreachable(error) || (isObject(error) && error.unknownOutcome === false))
    return new ServerFailure(`cannot be reached (${detailOf(error)})`, { unknownOutcome: false }, error)
  if (!isConnected) return new NoReply('stopped during the call', error)
  if (isObject(error) && isJsonRpcError(error)) return undefined
  return new NoReply(`gave no usable reply on the connection (${detailOf(error)})`, error)
}

const MAY_HAVE_RUN = ', which may have taken effect'

/** It has no `cause`, as the model would be shown all the SDK's fields. */
function errorOfFailure(id: string, { message, facts }: ServerFailure, isRead: boolean): Error {
  const { unknownOutcome, ...shown } = facts
  const mayHaveRun = writeFailureOf({ status: facts.status, unknownOutcome }) === 'unknown'
  const text = mayHaveRun
    ? `The MCP server of ${id} ${message}${isRead ? '' : MAY_HAVE_RUN}`
    : `${id} was not called: its MCP server ${message}`
  return Object.assign(new Error(text), shown, !isRead && { unknownOutcome: mayHaveRun })
}

/** What the program gets for a call that threw. */
export function callError(id: string, thrown: unknown, isRead: boolean): unknown {
  if (thrown instanceof ServerFailure) return errorOfFailure(id, thrown, isRead)
  // Such as a proxy's word that the server behind it did not answer.
  if (!isRead && isObject(thrown) && isJsonRpcError(thrown) && writeFailureOf(thrown) === 'unknown')
    thrown.message = messageOf(thrown) + MAY_HAVE_RUN
  return thrown
}

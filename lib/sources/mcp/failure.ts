// Why a request to a server failed, and whether the server may have acted on it.
import { type Fields, isObject, messageOf } from '../../base/objects.js'

const MAX_DETAIL = 300
/** No connection was made, so nothing was sent. */
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/

/** The message continues "its MCP server". */
export class ServerFailure extends Error {
  constructor(
    message: string,
    /** False when the server is known not to have acted. */
    readonly mayHaveRun: boolean,
  ) {
    super(message)
  }
}

/** The connection had ended before the request could leave. */
export class NotSent extends ServerFailure {
  constructor(message: string) {
    super(message, false)
  }
}

function causesOf(error: unknown): Fields[] {
  const causes = new Set<Fields>()
  for (let cause = error; isObject(cause) && !causes.has(cause); cause = cause.cause) causes.add(cause)
  return [...causes]
}

export function httpStatusOf(error: unknown): number | undefined {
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

export function isUnreachable(error: unknown): boolean {
  return causesOf(error).some(({ code }) => typeof code === 'string' && UNREACHABLE.test(code))
}

function inOneLine(text: string): string {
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

/** Undefined for an error that the server itself gave as its answer. */
export function failureOf(error: unknown, isConnected: boolean): ServerFailure | undefined {
  if (error instanceof ServerFailure) return error
  const status = httpStatusOf(error)
  if (status !== undefined) {
    const meaning = { 401: 'the credentials are missing or were refused', 403: 'access is denied' }[status]
    const said = [meaning, detailOf(error)].filter(Boolean).join('. It said: ')
    return new ServerFailure(`answered HTTP ${status}${said && `: ${said}`}`, status >= 500 || status === 408)
  }
  if (isUnreachable(error)) return new ServerFailure(`cannot be reached (${detailOf(error)})`, false)
  if (!isConnected) return new ServerFailure('stopped during the call', true)
  if (isObject(error) && isJsonRpcError(error)) {
    // A proxy passes on its own SDK's word that the server behind it did not answer.
    const isSilence = /request timed out|connection closed/i.test(messageOf(error))
    return isSilence ? new ServerFailure(`lost track of the call (${detailOf(error)})`, true) : undefined
  }
  return new ServerFailure(`gave no usable reply on the connection (${detailOf(error)})`, true)
}

/** What the program gets. It has no `cause`, as the model would be shown all the SDK's fields. */
export function callError(id: string, failure: ServerFailure, isRead: boolean): Error {
  if (!failure.mayHaveRun) return new Error(`${id} was not called: its MCP server ${failure.message}`)
  const message = `The MCP server of ${id} ${failure.message}`
  if (isRead) return new Error(message)
  return Object.assign(new Error(`${message}, which may have taken effect`), { unknownOutcome: true })
}

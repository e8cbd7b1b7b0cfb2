// One request and its answer: redirects, failures, and what each says about whether a write was made.
import { isObject, messageOf } from '../../base/objects.js'
import { THROTTLED } from '../../tools/pacing/types.js'
import type { Redactor } from './credentials.js'
import { callError } from './errors.js'
import type { ToolsFromOpenApiOptions } from './options.js'
import { jsonOf, readBytes, retryAfterMsOf, textOfBody } from './reply.js'
import type { HttpRequest } from './request.js'
import { httpUrl } from './servers.js'

const MAX_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]
const MAX_ERROR_BYTES = 64 * 1024
const MAX_QUOTED_BODY = 300
/** No connection was made, so the request cannot have arrived. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_VERIFY/

/** `fetch` says "fetch failed", and keeps the reason in `cause`. */
function rootCauseOf(thrown: unknown): { message: string; code: string } {
  const cause = (isObject(thrown) && thrown.cause) || thrown
  const code = isObject(cause) && typeof cause.code === 'string' ? cause.code : ''
  return { message: messageOf(cause) || code, code }
}

export interface Caller {
  id: string
  isRead: boolean
  fetch: NonNullable<ToolsFromOpenApiOptions['fetch']>
  signal?: AbortSignal
  redactor: Redactor
  /** The server has said that the write is made. */
  onWritten(): void
}

export class Exchange {
  /** From then on, nothing may repeat the request or doubt it. */
  private isWritten = false

  constructor(private readonly caller: Caller) {}

  /** Gives a 2xx response, whose body is still to be read. */
  async send(first: HttpRequest): Promise<Response> {
    let request = first
    for (let hops = 0; ; hops++) {
      const response = await this.fetch(request)
      if (response.ok) {
        this.markWritten()
        return response
      }
      const next = hops < MAX_REDIRECTS && this.redirected(request, response)
      if (!next) throw await this.refusal(response)
      void readBytes(response, 0).catch(() => {})
      request = next
    }
  }

  /** The connection failed, before the answer or within it. */
  broken(thrown: unknown): Error {
    const { id, isRead, redactor } = this.caller
    const { message, code } = rootCauseOf(thrown)
    const problem = this.isWritten ? 'the write was made, but its reply was lost' : 'the request failed'
    return callError('NetworkError', `${id}: ${problem}: ${redactor.text(message)}`, {
      retryable: !this.isWritten,
      unknownOutcome: !isRead && !this.isWritten && !NOT_CONNECTED.test(code),
    })
  }

  private markWritten(): void {
    if (this.caller.isRead) return
    this.isWritten = true
    this.caller.onWritten()
  }

  private async fetch({ url, method, headers, body }: HttpRequest): Promise<Response> {
    const { fetch, signal } = this.caller
    try {
      return await fetch(url.href, {
        method,
        headers: Object.fromEntries(headers),
        body,
        signal,
        redirect: 'manual',
      })
    } catch (thrown) {
      throw this.broken(thrown)
    }
  }

  /** Another origin gets no header and no body. After a 301 or 302, a write sent on as a GET would look like a success. */
  private redirected(request: HttpRequest, { status, headers }: Response): HttpRequest | undefined {
    if (status === 303) this.markWritten()
    const location = REDIRECTS.includes(status) && headers.get('location')
    const url = location && httpUrl(location, request.url)
    if (!url || url.username || url.password) return undefined
    const isSameOrigin = url.origin === request.url.origin
    if (!this.caller.isRead && !this.isWritten)
      return status >= 307 && isSameOrigin ? { ...request, url } : undefined
    const kept = [...request.headers].filter(([name]) =>
      isSameOrigin ? name !== 'content-type' : name === 'accept',
    )
    return { url, method: request.method === 'HEAD' ? 'HEAD' : 'GET', headers: new Headers(kept) }
  }

  private async refusal(response: Response): Promise<Error> {
    const { id, isRead, redactor } = this.caller
    const { status, statusText, headers } = response
    const text = await readBytes(response, MAX_ERROR_BYTES).then(
      ({ bytes }) => textOfBody(bytes, headers.get('content-type') ?? ''),
      () => '',
    )
    const body = redactor.data(jsonOf(text) ?? (text || null))
    const quoted = body === null ? '' : `: ${typeof body === 'string' ? body : JSON.stringify(body)}`
    const message = [
      `${id}: ${this.isWritten ? 'the write was made, but fetching its result gave ' : ''}`,
      redactor.text(`HTTP ${status} ${statusText}`.trim()),
      status === 429 ? ' (rate limit)' : REDIRECTS.includes(status) ? ' (this redirect is not followed)' : '',
      quoted.length > MAX_QUOTED_BODY ? `${quoted.slice(0, MAX_QUOTED_BODY)}…` : quoted,
    ].join('')
    const retryAfterMs = retryAfterMsOf(headers)
    const mayPass = status === 408 || status === 429 || (status >= 500 && status !== 501)
    // A 302 may follow a write, or lead to a login page. A browser shows any redirect as status 0.
    const mayBeMade = status >= 500 || status === 302 || status === 0
    return callError('HttpError', message, {
      status,
      body,
      ...(retryAfterMs !== undefined && { retryAfterMs }),
      retryable: mayPass && !this.isWritten,
      unknownOutcome: mayBeMade && !isRead && !this.isWritten,
      ...(status === 429 && !this.isWritten && { [THROTTLED]: true }),
    })
  }
}

// One request and its answer: redirects, failures, and what each says about whether a write was made.
import { decodeText } from '../../base/decode.js'
import { isObject } from '../../base/objects.js'
import { writeFailureOf } from '../../tools/write-state.js'
import { retryAfterMsOf, throttlingOf } from '../http/rate-limit.js'
import { readBytes } from '../http/read-bytes.js'
import type { Redactor } from './credentials.js'
import { callError, reasonOf } from './errors.js'
import type { Fetch } from './options.js'
import { jsonOf } from './reply.js'
import type { HttpRequest } from './request.js'
import { httpUrl } from './servers.js'

export const MAX_REDIRECTS = 10
export const REDIRECTS = [301, 302, 303, 307, 308]
const MAX_ERROR_BYTES = 64 * 1024
const MAX_QUOTED_BODY = 300

export interface ExchangeTerms {
  id: string
  isRead: boolean
  fetch: Fetch
  redactor: Redactor
  /** The server has said that the write is made. */
  onWritten(): void
}

export class Exchange {
  /** From then on, nothing may repeat the request or doubt it. */
  private isWritten = false
  private refusal: Error | undefined

  constructor(private readonly terms: ExchangeTerms) {}

  /** Gives a 2xx response, whose body is still to be read, and the address that gave it. */
  async send(first: HttpRequest, signal: AbortSignal): Promise<{ response: Response; url: URL }> {
    let request = first
    for (let hops = 0; ; hops++) {
      const { url, method, headers, body } = request
      const init = { method, headers: Object.fromEntries(headers), body, signal, redirect: 'manual' } as const
      const response = await this.terms.fetch.call(undefined, url.href, init)
      if (response.ok) {
        this.markWritten()
        return { response, url }
      }
      const next = hops < MAX_REDIRECTS && this.redirected(request, response)
      if (!next) throw await this.refusalOf(response)
      void readBytes(response, 0).catch(() => {})
      request = next
    }
  }

  /** What the program gets for anything that was thrown between the start of `send` and the end of the reply. */
  errorOf(thrown: unknown): Error {
    if (this.refusal) return this.refusal
    const { id, redactor } = this.terms
    const problem = this.isWritten ? 'the write was made, but its reply was lost' : 'the request failed'
    return callError('NetworkError', `${id}: ${problem}: ${redactor.text(reasonOf(thrown))}`, {
      retryable: !this.isWritten && !(isObject(thrown) && thrown.retryable === false),
      ...this.doubtAbout({ name: 'NetworkError', cause: thrown }),
    })
  }

  private doubtAbout(failure: object): { unknownOutcome?: boolean } {
    return this.terms.isRead
      ? {}
      : { unknownOutcome: !this.isWritten && writeFailureOf(failure) === 'unknown' }
  }

  private markWritten(): void {
    if (this.terms.isRead) return
    this.isWritten = true
    this.terms.onWritten()
  }

  /** Another origin gets no header and no body. After a 301 or 302, a write sent on as a GET would look like a success. */
  private redirected(request: HttpRequest, { status, headers }: Response): HttpRequest | undefined {
    if (status === 303) this.markWritten()
    const location = REDIRECTS.includes(status) && headers.get('location')
    const url = location && httpUrl(location, request.url)
    if (!url || url.username || url.password) return undefined
    const isSameOrigin = url.origin === request.url.origin
    if (!this.terms.isRead && !this.isWritten)
      return status >= 307 && isSameOrigin ? { ...request, url } : undefined
    // A search whose terms are in its body would be another one without them.
    if (this.terms.isRead && request.body !== undefined && status !== 303)
      return isSameOrigin ? { ...request, url } : undefined
    const kept = [...request.headers].filter(([name]) =>
      isSameOrigin ? name !== 'content-type' : name === 'accept',
    )
    return { url, method: request.method === 'HEAD' ? 'HEAD' : 'GET', headers: new Headers(kept) }
  }

  private async refusalOf(response: Response): Promise<Error> {
    // The status stands even if the time runs out while the body is read.
    this.refusal = this.httpError(response, '')
    const { bytes } = await readBytes(response, MAX_ERROR_BYTES)
    // A message that was cut inside a character is still worth showing.
    const text = decodeText(bytes, response.headers.get('content-type')) ?? bytes.toString()
    return (this.refusal = this.httpError(response, text))
  }

  private httpError(response: Response, text: string): Error {
    const { id, redactor } = this.terms
    const { status, statusText, headers } = response
    const body = redactor.data(jsonOf(text) ?? (text || null))
    const quoted = body === null ? '' : `: ${typeof body === 'string' ? body : JSON.stringify(body)}`
    const throttling = throttlingOf(response, text)
    const message = [
      `${id}: ${this.isWritten ? 'the write was made, but fetching its result gave ' : ''}`,
      redactor.text(`HTTP ${status} ${statusText}`.trim()),
      throttling ? ' (rate limit)' : REDIRECTS.includes(status) ? ' (this redirect is not followed)' : '',
      quoted.length > MAX_QUOTED_BODY ? `${quoted.slice(0, MAX_QUOTED_BODY)}…` : quoted,
    ].join('')
    const retryAfterMs = retryAfterMsOf(headers)
    const mayPass = throttling !== undefined || status === 408 || (status >= 500 && status !== 501)
    return callError('HttpError', message, {
      status,
      body,
      ...(retryAfterMs !== undefined && { retryAfterMs }),
      retryable: mayPass && !this.isWritten,
      // A browser shows any redirect as status 0.
      ...this.doubtAbout({ status: status || 302 }),
      ...(!this.isWritten && throttling),
    })
  }
}

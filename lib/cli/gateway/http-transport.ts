// The SDK's HTTP transports, with what crosses them read and written as for a stdio server.
import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import { createParser } from 'eventsource-parser'
import type { Fields } from '../../base/objects.js'
import { unmarkIntegers } from '../../tools/lenient/exact-json.js'
import type { HttpEndpoint } from '../config/server-config.js'
import type { ServerLink } from './link.js'
import { unlessRefused } from './refusals.js'

/** A stream that can be resumed is tried again soon, and twice, so that a lost reply is known within a second. */
const RESUMING = {
  initialReconnectionDelay: 250,
  maxReconnectionDelay: 30_000,
  reconnectionDelayGrowFactor: 2,
  maxRetries: 2,
}

function repairedEvents(body: ReadableStream<Uint8Array>, link: ServerLink): ReadableStream<Uint8Array> {
  let emit: (text: string) => void
  const parser = createParser({
    onRetry: (ms) => emit(`retry: ${ms}\n\n`),
    onEvent({ id, event = 'message', data }) {
      const texts =
        event === 'message' ? link.read(data).map((message) => JSON.stringify(message)) : data.split('\n', 1)
      for (const text of texts.length > 0 ? texts : [''])
        emit(`${id ? `id: ${id}\n` : ''}event: ${event}\ndata: ${text}\n\n`)
    },
  })
  const repair = new TransformStream<string, Uint8Array>({
    start: (controller) => void (emit = (text) => controller.enqueue(Buffer.from(text))),
    transform: (chunk) => parser.feed(chunk),
  })
  return body.pipeThrough(new TextDecoderStream()).pipeThrough(repair)
}

function repairingFetch(send: FetchLike, link: ServerLink, repliesInPlace: boolean): FetchLike {
  return async (url, init) => {
    const sent = typeof init?.body === 'string' ? init.body : undefined
    const response = await send(url, sent ? { ...init, body: unmarkIntegers(sent) } : init)
    if (!response.ok) return unlessRefused(response)
    const type = response.headers.get('content-type') ?? 'no content type'
    if (response.body && /^text\/event-stream/i.test(type))
      return new Response(repairedEvents(response.body, link), response)

    const { id, method } = JSON.parse(sent ?? '{}') as Fields
    if (!repliesInPlace || id === undefined || method === undefined) return response
    const messages = link.read(await response.text())
    if (!messages.some((message) => 'id' in message && String(message.id) === String(id))) {
      link.lose(id, `answered HTTP ${response.status} with ${type}, which holds no reply`)
      return response.status === 202 ? new Response(null, response) : Response.error()
    }
    const headers = new Headers(response.headers)
    headers.set('content-type', 'application/json')
    return new Response(JSON.stringify(messages), { headers })
  }
}

export function httpTransport(
  { type, url, headers }: HttpEndpoint,
  send: FetchLike,
  link: ServerLink,
): Transport {
  const options = { requestInit: { headers }, fetch: repairingFetch(send, link, type === 'http') }
  if (type === 'sse') return new SSEClientTransport(url, options)
  return new StreamableHTTPClientTransport(url, { ...options, reconnectionOptions: RESUMING })
}

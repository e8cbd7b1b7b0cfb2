// How this package sends its own HTTP requests, to REST APIs and MCP servers alike.
import { Readable } from 'node:stream'
import type { Dispatcher } from 'undici'
import { dispatcherOf, tunnelRefusalOf } from './proxy.js'

const BODILESS_STATUSES = [204, 205, 304]

/** HTTP allows these, and `fetch` does not. */
function isBeyondFetch({ method = 'GET', body }: RequestInit): boolean {
  return method === 'TRACE' || ((method === 'GET' || method === 'HEAD') && (body ?? undefined) !== undefined)
}

/** It follows no redirect, and asks for no compression. */
async function sendDirectly(url: URL, init: RequestInit, dispatcher: Dispatcher): Promise<Response> {
  const { statusCode, headers, body } = await dispatcher.request({
    origin: url.origin,
    path: url.pathname + url.search,
    method: init.method ?? 'GET',
    headers: Object.fromEntries(new Headers(init.headers)),
    body: init.body as string | Uint8Array | undefined,
    signal: init.signal,
  })
  const isBodiless = BODILESS_STATUSES.includes(statusCode)
  if (isBodiless) await body.dump()
  return new Response(isBodiless ? null : (Readable.toWeb(body) as ReadableStream), {
    status: statusCode,
    headers: Object.entries(headers).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    ),
  })
}

/**
 * The global `fetch`, through the proxy that `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` name. It has no time limit but
 * its `signal`, and it can send a `GET` with a body.
 */
export async function httpFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const dispatcher = await dispatcherOf(process.env)
  try {
    if (isBeyondFetch(init)) return await sendDirectly(new URL(url), init, dispatcher)
    // Node's types name the `Dispatcher` of the undici that it bundles.
    return await fetch(url, { ...init, dispatcher } as unknown as RequestInit)
  } catch (thrown) {
    throw tunnelRefusalOf(thrown) ?? thrown
  }
}

// The loopback address to which the browser comes back.
import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { isCallbackHost, type OAuthSettings } from '../config/oauth-config.js'
import { reasonOf, UsageError } from '../io/report.js'

export interface Callback {
  url: string
  /** The query of the first request that has our `state`. */
  answer: Promise<URLSearchParams>
  close(): void
}

const DEFAULT_REDIRECT = 'http://127.0.0.1/callback'
/** Not by `URL`, which drops a port 80. */
const ORIGIN_WITHOUT_PORT = /^http:\/\/(\[::1\]|[^:/?]+)(?=[/?]|$)/i
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT']

function listenerFor(state: string, arrived: (query: URLSearchParams) => void): RequestListener {
  return (request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''))
    const isOurs = query.get('state') === state
    response.writeHead(isOurs ? 200 : 400, {
      'content-type': 'text/plain; charset=utf-8',
      connection: 'close',
    })
    response.end(
      isOurs
        ? 'You can close this page and go back to the terminal.'
        : 'This is not the login that was begun.',
    )
    if (isOurs) response.once('close', () => arrived(query))
  }
}

/** A loopback address without a port gets the one that is listened on, as RFC 8252 allows. */
export async function openCallback(
  state: string,
  { redirectUri = DEFAULT_REDIRECT, callbackPort }: OAuthSettings,
): Promise<Callback> {
  let arrived: (query: URLSearchParams) => void
  const answer = new Promise<URLSearchParams>((resolve) => (arrived = resolve))
  const servers: Server[] = []
  const close = (): void => servers.forEach((server) => server.close().closeAllConnections())

  async function listen(port: number, address: string): Promise<number> {
    const server = createServer(listenerFor(state, arrived))
    servers.push(server)
    await once(server.listen(port, address), 'listening')
    return (server.address() as AddressInfo).port
  }

  const url = new URL(redirectUri)
  const lacksPort = isCallbackHost(url) && ORIGIN_WITHOUT_PORT.test(redirectUri)
  try {
    const wanted = callbackPort ?? (lacksPort ? 0 : Number(url.port || 80))
    const port = await listen(wanted, url.hostname === '[::1]' ? '::1' : '127.0.0.1')
    // A browser may take either address for that name, and another program must not get the code on the other.
    if (url.hostname === 'localhost')
      await listen(port, '::1').catch((error: NodeJS.ErrnoException) => {
        if (!NO_IPV6.includes(error.code ?? '')) throw error
      })
    return {
      url: lacksPort ? redirectUri.replace(ORIGIN_WITHOUT_PORT, `$&:${port}`) : redirectUri,
      answer,
      close,
    }
  } catch (error) {
    close()
    throw new UsageError(`Cannot listen for the browser's answer: ${reasonOf(error)}`)
  }
}

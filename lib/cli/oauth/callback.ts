// The loopback address to which the browser comes back.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { reasonOf, UsageError } from '../io/report.js'

export interface Callback {
  url: string
  /** The query of the first request that has our `state`. */
  answer: Promise<URLSearchParams>
  close(): void
}

export async function openCallback(state: string, port = 0): Promise<Callback> {
  let arrived: (query: URLSearchParams) => void
  const answer = new Promise<URLSearchParams>((resolve) => (arrived = resolve))
  const server = createServer((request, response) => {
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
  })
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening')
  } catch (error) {
    throw new UsageError(`Cannot listen for the browser's answer: ${reasonOf(error)}`)
  }
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`
  return { url, answer, close: () => server.close().closeAllConnections() }
}

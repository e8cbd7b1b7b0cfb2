// An API on loopback that limits its rate, and now and then fails after it has done the work.
import { once } from 'node:events'
import { createServer } from 'node:http'

const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }]
const responses = { 200: { description: 'The order.' } }

export const FLAKY_DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Orders', version: '1' },
  paths: {
    '/orders/{id}': { get: { operationId: 'getOrder', parameters, responses } },
    '/orders/{id}/refund': { post: { operationId: 'refund', parameters, responses } },
  },
}

/** @param {{ calls: number, perMs: number, failsEvery: number }} rules The window slides. */
export async function startFlakyApi({ calls, perMs, failsEvery }) {
  /** @type {number[]} */
  const acceptedAt = []
  /** @type {{ refunded: number[], failed: number[], refusals: number }} */
  const seen = { refunded: [], failed: [], refusals: 0 }
  const server = createServer((request, response) => {
    const now = performance.now()
    if (now - (acceptedAt.at(-calls) ?? -Infinity) < perMs) {
      seen.refusals++
      return response.writeHead(429, { 'retry-after': String(perMs / 1000) }).end()
    }
    const id = Number(request.url?.split('/')[2])
    if (request.method === 'POST') seen.refunded.push(id)
    const fails = acceptedAt.push(now) % failsEvery === 0
    if (fails) seen.failed.push(id)
    return response
      .writeHead(fails ? 500 : 200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ id }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  const close = async () => {
    server.close().closeAllConnections()
    await once(server, 'close')
  }
  return Object.assign(seen, { url: `http://127.0.0.1:${port}`, close })
}

// Small documents, and servers on loopback.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { toolsFromOpenApi } from 'codemode-isolate/openapi'

export const documentOf = (paths, more) => ({
  openapi: '3.0.3',
  info: { title: 'Test', version: '1' },
  paths,
  ...more,
})
export const operation = (operationId, more) => ({
  operationId,
  responses: { 200: { description: 'OK' } },
  ...more,
})
export const content = (schema, type = 'application/json', more) => ({
  content: { [type]: { schema, ...more } },
})
export const replying = (schema, type) => ({
  responses: { 200: { description: 'OK', ...content(schema, type) } },
})
export const parameter = (name, place, schema = STRING, more) => ({
  name,
  in: place,
  required: place === 'path',
  schema,
  ...more,
})
export const object = (properties, more) => ({ type: 'object', properties, ...more })
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` })
export const STRING = { type: 'string' }
export const INTEGER = { type: 'integer' }
export const STRINGS = { type: 'array', items: STRING }
export const FILE = { type: 'string', format: 'binary' }

/** Gives the server's address. It closes when the test ends. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1')
  await once(server, 'listening')
  t.after(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

export function answer(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

/** `respond` also gets the request's number, from 1. */
export async function recordingServer(t, respond = (_request, response) => answer(response, 200, {})) {
  const requests = []
  const url = await listen(t, async (request, response) => {
    const { method, url, headers } = request
    const body = String(await buffer(request))
    respond(request, response, requests.push({ method, url, headers, body, at: performance.now() }))
  })
  return { url, requests }
}

/** The document's tools, pointed at a recording server. */
export async function served(t, document, respond, options) {
  const { url, requests } = await recordingServer(t, respond)
  return { url, requests, tools: await toolsFromOpenApi(document, { baseUrl: url, ...options }) }
}

/** Tools that can send nothing, for a document that names real servers. */
export async function offline(document, options) {
  const warnings = []
  const urls = []
  const fetch = async (url) => (urls.push(url), Response.json({}))
  const tools = await toolsFromOpenApi(document, {
    fetch,
    onWarning: (text) => warnings.push(text),
    ...options,
  })
  return { tools, warnings, urls }
}

// An MCP client of either revision, in raw messages, so that a request or an answer can be sent twice.
import { createMcpHandler, InMemoryTransport } from '@modelcontextprotocol/server'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { ID } from './shop.js'

const NEWEST = '2026-07-28'
const capabilities = { elicitation: {} }

/** Each gives `request`, which resolves with `{ result }`, or with `{ question, reply(answer) }`. */
const CLIENTS = {
  [NEWEST](factory, authInfo) {
    const handler = createMcpHandler(factory)
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': NEWEST,
      'mcp-method': 'tools/call',
      'mcp-name': ID,
    }
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': NEWEST,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
    }
    return async function request(id, params, signal) {
      const body = JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { ...params, _meta } })
      const sent = new Request('http://localhost/mcp', { method: 'POST', headers, body, signal })
      const response = await handler.fetch(sent, { authInfo: authInfo() })
      signal?.throwIfAborted()
      const { result } = await response.json()
      if (!result.inputRequests) return { result }
      const { requestState, inputRequests } = result
      const [[key, question]] = Object.entries(inputRequests)
      const reply = (answer) => request(id, { ...params, requestState, inputResponses: { [key]: answer } })
      return { question, reply }
    }
  },
  async '2025-11-25'(factory, authInfo) {
    const [near, far] = InMemoryTransport.createLinkedPair()
    let listeners = []
    near.onmessage = (message) =>
      'id' in message && listeners.splice(0).forEach((listener) => listener(message))
    await Promise.all([factory().connect(far), near.start()])
    const send = (message) => near.send({ jsonrpc: '2.0', ...message }, { authInfo: authInfo() })
    let latest
    async function exchange(message, signal) {
      const heard = new Promise((resolve, reject) => {
        listeners = [...listeners, resolve]
        signal?.addEventListener('abort', () => {
          void send({ method: 'notifications/cancelled', params: { requestId: message.id } })
          reject(signal.reason)
        })
      })
      await send(message)
      const { id, result, ...question } = await heard
      if (result) return (latest = { result })
      let isAnswered = false
      async function reply(answer) {
        if (!isAnswered && (isAnswered = true)) return exchange({ id, result: answer })
        // A second response gets no reply, so a ping shows that it has been read.
        const before = latest
        await send({ id, result: answer })
        await exchange({ id: 'ping', method: 'ping' })
        return (latest = before)
      }
      return (latest = { question, reply })
    }
    const clientInfo = { name: 'test', version: '1' }
    await exchange({
      id: 0,
      method: 'initialize',
      params: { protocolVersion: '2025-11-25', capabilities, clientInfo },
    })
    await send({ method: 'notifications/initialized' })
    const request = (id, params, signal) => exchange({ id, method: 'tools/call', params }, signal)
    return Object.assign(request, { close: () => near.close() })
  },
}

export async function drive(shop, { revision }) {
  const authInfo = () => ({ token: 'token', clientId: 'app', scopes: [], extra: shop.context })
  const request = await CLIENTS[revision](createMcpServerFactory(shop.mode), authInfo)
  const replies = new Map()

  function waiting({ result, question, reply }) {
    if (result) return (shop.save('shown', JSON.parse(result.content[0].text)), [])
    const [, tool, args] = /^Allow (\w+) .*\n([^]*)/.exec(question.params.message)
    replies.set(args, reply)
    return [{ callId: args, tool, args: JSON.parse(args) }]
  }
  const call = async ({ id, input }, signal) =>
    waiting(await request(id, { name: ID, arguments: input }, signal))
  return {
    /** A run whose question is never answered waits for as long as its client is connected. */
    close: request.close,
    async start() {
      for (let calls = shop.think(); calls.length > 0; calls = shop.think(shop.load('shown'))) {
        const pending = await call(calls[0])
        if (pending.length > 0) return pending
      }
      return []
    },
    async answer(decisions) {
      const [[callId, approved]] = Object.entries(decisions)
      return waiting(await replies.get(callId)({ action: approved ? 'accept' : 'decline' }))
    },
    /** A client sends a call again only when it has not had the reply. */
    deliverer() {
      const [first] = shop.think()
      let line
      shop.loseReply = () => line.abort()
      return (isWhileAsked) => {
        if (isWhileAsked && revision !== NEWEST) line.abort()
        // After a cancel it has a new id.
        if (line?.signal.aborted) first.id += '+'
        line = new AbortController()
        return call(first, line.signal).catch((error) =>
          error.name === 'AbortError' ? [] : Promise.reject(error),
        )
      }
    },
  }
}

// The page's files, and a chat's API. Each answer is the whole of what the page shows.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'

/**
 * @import { IncomingMessage, ServerResponse } from 'node:http'
 * @import { Chat, Chats } from './chats.js'
 * @typedef {{ chats: Chats, agent: ReturnType<typeof import('./agent.js').createAgent>, setUp: string }} App
 * @typedef {ReturnType<typeof viewOf>} View
 */

const FILES = new Map([
  ['/', 'page/index.html'],
  ...['main.js', 'format.js', 'program.js', 'scrolling.js', 'style.css'].map(
    (name) => /** @type {const} */ ([`/${name}`, `page/${name}`]),
  ),
  ...['dom.js', 'highlight.js'].map(
    (name) => /** @type {const} */ ([`/browser/${name}`, `../browser/${name}`]),
  ),
])
/** @type {Record<string, string>} */
const TYPES = { html: 'text/html', css: 'text/css', js: 'text/javascript' }
const MAX_BODY_BYTES = 100_000

const Turn = z.union([
  z.strictObject({ text: z.string().trim().min(1) }),
  z.strictObject({ decisions: z.record(z.string(), z.boolean()) }),
])

class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

/** @type {WeakMap<Chat, string>} Why the last try to go on with a chat failed. */
const troubles = new WeakMap()

/**
 * @param {App} app
 * @param {Chat} chat
 */
function viewOf({ setUp }, chat) {
  const { entries, isPaused, isBusy, canAnswer: isAnswering, shop } = chat
  return { setUp, entries, isPaused, isBusy, isAnswering, orders: shop.orders(), trouble: troubles.get(chat) }
}

/** @param {IncomingMessage} request */
async function readTurn(request) {
  // Another site's page cannot send this type.
  if (request.headers['content-type'] !== 'application/json') throw new Refusal(415, 'Send application/json.')
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES))
    throw new Refusal(413, `Send at most ${MAX_BODY_BYTES} bytes, with their length.`)
  const { data } = Turn.safeParse(await json(request).catch(() => undefined))
  if (!data) throw new Refusal(400, 'Send { text }, or { decisions } with true or false for each callId.')
  return data
}

/**
 * Only stores the turn. Of two that come together, the second is refused.
 * @param {Chat} chat
 * @param {z.infer<typeof Turn>} turn
 */
function takeTurn(chat, turn) {
  if ('decisions' in turn) {
    if (chat.decide(turn.decisions)) return
    const hasExpired = chat.programs.at(-1)?.outcome?.error?.name === 'Expired'
    const reason = hasExpired ? 'These refunds have expired' : 'Someone else decided these refunds first'
    throw new Refusal(409, `${reason}, so your choice had no effect.`)
  }
  if (chat.isBusy) throw new Refusal(409, 'Another message came first, so yours was not sent.')
  if (chat.isPaused)
    throw new Refusal(409, 'Refunds are waiting for a decision, so your message was not sent.')
  chat.addUserText(turn.text)
}

/**
 * It goes on to its end even if the page is closed. After a failure, the page's next request tries again.
 * @param {App} app
 * @param {Chat} chat
 */
function goOn({ agent }, chat) {
  agent.catchUp(chat).then(
    () => troubles.delete(chat),
    (error) => troubles.set(chat, `The chat cannot go on just now, and keeps trying. ${error.message}`),
  )
}

/**
 * @param {App} app
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function route(app, request, response) {
  // Another site could point a name of its own at this address.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? ''))
    throw new Refusal(403, 'Open this page as 127.0.0.1 or localhost.')
  const [path = ''] = (request.url ?? '').split('?')
  const file = FILES.get(path)
  if (file) {
    response.setHeader('content-type', `${TYPES[file.slice(file.lastIndexOf('.') + 1)]}; charset=utf-8`)
    response.setHeader('content-security-policy', "default-src 'self'; img-src data:; frame-ancestors 'none'")
    return void response.end(readFileSync(new URL(file, import.meta.url)))
  }
  const id = /^\/chats\/([\w-]{1,64})$/.exec(path)?.[1]
  if (!id) throw new Refusal(404, 'There is no such page or chat.')
  const turn = request.method === 'POST' && (await readTurn(request))
  const chat = app.chats.open(id)
  if (turn) takeTurn(chat, turn)
  if (turn || !chat.turn) goOn(app, chat)
  response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' })
  response.end(JSON.stringify(viewOf(app, chat)))
}

/** @param {App} app */
export function createChatServer(app) {
  return createServer((request, response) =>
    route(app, request, response).catch((error) => {
      if (!(error instanceof Refusal)) console.error(error)
      if (response.headersSent) return void response.destroy()
      response
        .writeHead(error.status ?? 500, { 'content-type': 'text/plain; charset=utf-8' })
        .end(error.message)
    }),
  )
}

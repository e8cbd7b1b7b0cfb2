// The page's files, and a chat's API. Each answer is lines of JSON, and each line is the whole of what the page shows.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'

/**
 * @import { IncomingMessage, ServerResponse } from 'node:http'
 * @import { Chat, Chats } from './chats.js'
 * @typedef {{ chats: Chats, agent: ReturnType<typeof import('./agent.js').createAgent>, setUp: string }} App
 * @typedef {ReturnType<typeof viewOf>} View
 */

const FILES = new Map([
  ['/', 'page/index.html'],
  ...['main.js', 'format.js', 'program.js', 'style.css'].map(
    (name) => /** @type {const} */ ([`/${name}`, `page/${name}`]),
  ),
  ...['dom.js', 'highlight.js'].map(
    (name) => /** @type {const} */ ([`/browser/${name}`, `../browser/${name}`]),
  ),
])
/** @type {Record<string, string>} */
const TYPES = { html: 'text/html', css: 'text/css', js: 'text/javascript' }
const MAX_BODY_BYTES = 100_000
const FRAME_MS = 30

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

/**
 * @param {App} app
 * @param {Chat} chat
 */
function viewOf({ chats, setUp }, chat) {
  const { id, entries, isPaused, shop } = chat
  return { setUp, entries, isPaused, isBusy: chats.busy.has(id), orders: shop.orders() }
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
 * A turn goes on to its end even if the page is closed.
 * @param {App} app
 * @param {Chat} chat
 * @param {z.infer<typeof Turn>} turn
 * @param {ServerResponse} response
 */
async function takeTurn(app, chat, turn, response) {
  const { chats, agent } = app
  if (chats.busy.has(chat.id)) throw new Refusal(409, 'This chat is still answering.')
  if (chat.isPaused !== 'decisions' in turn)
    throw new Refusal(
      409,
      chat.isPaused ? 'Decide the pending refunds first.' : 'No refund is pending any more.',
    )

  /** @type {NodeJS.Timeout | undefined} */
  let frame
  function show() {
    clearTimeout(frame)
    frame = undefined
    response.write(`${JSON.stringify(viewOf(app, chat))}\n`)
  }
  response.writeHead(200, { 'content-type': 'application/x-ndjson' })
  chats.busy.set(chat.id, chat)
  chat.onChange = () => void (frame ??= setTimeout(show, FRAME_MS))
  try {
    await ('text' in turn ? agent.answer(chat, turn.text) : agent.resume(chat, turn.decisions))
  } catch (error) {
    chat.add({ kind: 'problem', text: stripVTControlCharacters(/** @type {Error} */ (error).message).trim() })
  }
  chat.onChange = () => {}
  chats.busy.delete(chat.id)
  chat.save()
  show()
  response.end()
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
  if (request.method === 'POST') {
    const turn = await readTurn(request)
    return takeTurn(app, app.chats.open(id), turn, response)
  }
  response.writeHead(200, { 'content-type': 'application/x-ndjson', 'cache-control': 'no-store' })
  response.end(`${JSON.stringify(viewOf(app, app.chats.open(id)))}\n`)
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

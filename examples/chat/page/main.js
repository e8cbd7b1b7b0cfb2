// The page shows what the server sends, and keeps nothing but the chat's id, in its address.
import { byId, element } from '../../browser/dom.js'
import { money } from './format.js'
import { programCard } from './program.js'

/** @import { View } from '../server.js' */

const POLL_MS = 500

const chatId = new URLSearchParams(location.search).get('chat') || crypto.randomUUID()
history.replaceState(null, '', `?chat=${encodeURIComponent(chatId)}`)

const input = /** @type {HTMLInputElement} */ (byId('text'))
/** @type {string[]} What each child of the transcript was made from. */
const shown = []
/** @type {View | undefined} */
let latest
let isOffline = false

/** @param {View['orders'][number]} order */
function orderRow({ id, customer, item, cents, refundedCents }) {
  const refunded = refundedCents === cents ? 'Refunded' : `${money(refundedCents)} refunded`
  return element(
    'li',
    '',
    element('strong', '', customer),
    element('span', 'amount', money(cents)),
    element('small', '', `${id} · ${item}`),
    refundedCents > 0 ? element('span', 'badge ok', refunded) : '',
  )
}

/**
 * Entries that have not changed stay, with what the user has opened or ticked.
 * @param {View} view
 */
function showEntries(view) {
  const transcript = byId('transcript')
  for (const [index, entry] of view.entries.entries()) {
    const isOpen = entry.kind === 'program' && (!entry.outcome || entry.outcome.pending)
    const source = JSON.stringify([entry, isOpen && view.isBusy])
    if (shown[index] === source) continue
    shown[index] = source
    const old = transcript.children[index]
    const made =
      entry.kind === 'program'
        ? programCard(entry, view, (decisions) => load({ decisions }))
        : element('p', entry.kind, entry.text)
    made.querySelector('details')?.toggleAttribute('open', old?.querySelector('details')?.open ?? false)
    if (old) old.replaceWith(made)
    else transcript.append(made)
  }
  // A server that died in the middle of a turn has forgotten its entries.
  shown.length = view.entries.length
  for (const lost of [...transcript.children].slice(shown.length)) lost.remove()
}

/** @param {View} view */
function show(view) {
  const scroller = byId('scroller')
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60
  latest = view
  byId('set-up').textContent = view.setUp
  byId('welcome').hidden = view.entries.length > 0
  byId('orders').replaceChildren(...view.orders.map(orderRow))
  showEntries(view)
  input.placeholder = view.isPaused && !view.isBusy ? 'Decide the refunds first' : 'Ask about the orders'
  byId('send').toggleAttribute('disabled', view.isBusy || view.isPaused)
  if (isAtEnd) scroller.scrollTop = scroller.scrollHeight
}

/** @param {string} text */
function showNotice(text) {
  Object.assign(byId('notice'), { textContent: text, hidden: !text })
}

/** @param {Response} response */
async function showStream({ body }) {
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n')
    rest = lines.pop() ?? ''
    if (lines.length > 0) show(JSON.parse(lines[lines.length - 1]))
  }
}

/**
 * Takes a turn, or with none only reads the chat. Resolves to whether the server accepted it.
 * @param {object} [turn]
 */
async function load(turn) {
  if (turn) showNotice('')
  try {
    const post = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(turn),
    }
    const response = await fetch(`chats/${encodeURIComponent(chatId)}`, turn && post)
    if (isOffline) showNotice('')
    isOffline = false
    if (response.ok) await showStream(response)
    else showNotice(await response.text())
    // Another tab has decided, or is in the middle of a turn.
    if (response.ok ? latest?.isBusy : response.status === 409) setTimeout(load, POLL_MS)
    return response.ok
  } catch {
    showNotice('The server does not answer. Pending refunds are kept, so go on once it is back.')
    isOffline = true
    setTimeout(load, POLL_MS)
    return false
  }
}

/** @param {string} text */
async function send(text) {
  input.value = ''
  if (!(await load({ text }))) input.value ||= text
}

byId('composer').addEventListener('submit', (event) => {
  event.preventDefault()
  if (input.value.trim()) send(input.value)
})
for (const button of byId('welcome').querySelectorAll('button'))
  button.addEventListener('click', () => send(button.textContent ?? ''))
await load()

// The page shows what the server sends, and keeps nothing but the chat's id, in its address.
import { byId, element } from '../../browser/dom.js'
import { money } from './format.js'
import { programCard } from './program.js'
import { followTranscript, showEnd } from './scrolling.js'

/**
 * @import { Entry } from '../chats.js'
 * @import { View } from '../server.js'
 * @typedef {{ kind: string, node: HTMLElement, update(entry: any, view: View): void }} Row
 */

const POLL_MS = { busy: 100, idle: 1000 }
const SLOW_MS = 5000
const OFFLINE = 'The server does not answer. Nothing is lost, and the chat goes on once it is back.'

const chatId = new URLSearchParams(location.search).get('chat') || crypto.randomUUID()
history.replaceState(null, '', `?chat=${encodeURIComponent(chatId)}`)
const address = `chats/${encodeURIComponent(chatId)}`

const input = /** @type {HTMLInputElement} */ (byId('text'))
/** @type {Row[]} They change in place, so that what the user has opened, ticked or focused stays. */
const rows = []
let changedAt = 0
let shownText = ''
let isPosting = false
let pollNow = () => {}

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

/** @type {(entry: Entry) => Row} */
function newRow({ kind }) {
  if (kind === 'program') return { kind, ...programCard((decisions) => post({ decisions })) }
  const node = element('p', kind)
  return { kind, node, update: ({ text }) => void (node.textContent !== text && (node.textContent = text)) }
}

/** @param {View} view */
function showEntries(view) {
  // A server that died in the middle of an answer has forgotten its entries.
  const lost = rows.findIndex(({ kind }, index) => kind !== view.entries[index]?.kind)
  for (const { node } of lost < 0 ? [] : rows.splice(lost)) node.remove()
  for (const [index, entry] of view.entries.entries()) {
    if (!rows[index]) byId('transcript').append((rows[index] = newRow(entry)).node)
    rows[index].update(entry, view)
  }
}

/** @param {View} view */
function showWaiting({ isAnswering, entries }) {
  const last = entries.at(-1)
  const isSlow = Date.now() - changedAt > SLOW_MS
  const text = isSlow ? 'The model is slow to answer. Still waiting…' : 'Waiting for the model…'
  const isSilent = last?.kind === 'program' ? last.outcome : last?.kind !== 'model' || isSlow
  showText('waiting', isAnswering && isSilent ? text : '')
}

/** @param {View} view */
function show(view) {
  const text = JSON.stringify(view)
  if (text !== shownText) {
    shownText = text
    changedAt = Date.now()
    byId('set-up').textContent = view.setUp
    byId('welcome').hidden = view.entries.length > 0
    byId('orders').replaceChildren(...view.orders.map(orderRow))
    showEntries(view)
    input.placeholder = view.isPaused ? 'Decide the refunds first' : 'Ask about the orders'
    byId('send').toggleAttribute('disabled', view.isBusy || view.isPaused)
  }
  showWaiting(view)
}

/**
 * @param {'waiting' | 'notice' | 'trouble'} id
 * @param {string} text
 */
function showText(id, text) {
  if (byId(id).textContent !== text) Object.assign(byId(id), { textContent: text, hidden: !text })
}

/**
 * Takes a turn, and resolves to whether the server accepted it. A double click takes one.
 * @param {object} turn
 */
async function post(turn) {
  if (isPosting) return true
  isPosting = true
  showText('notice', '')
  // The button that was pressed is about to go. On a touch screen, the text box would bring up the keyboard.
  const keepsKeyboardDown = matchMedia('(pointer: coarse)').matches && document.activeElement !== input
  byId(keepsKeyboardDown ? 'scroller' : 'text').focus({ preventScroll: true })
  showEnd()
  try {
    const headers = { 'content-type': 'application/json' }
    const response = await fetch(address, { method: 'POST', headers, body: JSON.stringify(turn) })
    if (response.ok) show(await response.json())
    else showText('notice', await response.text())
    return response.ok
  } catch {
    showText('trouble', OFFLINE)
    return false
  } finally {
    isPosting = false
    pollNow()
  }
}

/** Other tabs, and runs that outlast a server, change the chat too. So the page keeps asking. */
async function poll() {
  for (;;) {
    const before = shownText
    let isBusy = false
    try {
      const response = await fetch(address)
      if (!response.ok) return showText('trouble', await response.text())
      /** @type {View} */
      const view = await response.json()
      // Otherwise a turn has been taken meanwhile, and this view may be from before it.
      if (before === shownText) show(view)
      showText('trouble', view.trouble ?? '')
      isBusy = before !== shownText || view.isBusy
    } catch {
      showText('trouble', OFFLINE)
    }
    await new Promise((resolve) =>
      setTimeout((pollNow = () => resolve(undefined)), isBusy ? POLL_MS.busy : POLL_MS.idle),
    )
  }
}

/** @param {string} text */
async function send(text) {
  if (!(await post({ text }))) input.value ||= text
}

byId('composer').addEventListener('submit', (event) => {
  event.preventDefault()
  const text = input.value.trim()
  if (!text || isPosting) return
  input.value = ''
  send(text)
})
for (const button of byId('welcome').querySelectorAll('button'))
  button.addEventListener('click', () => send(button.textContent ?? ''))
followTranscript()
await poll()

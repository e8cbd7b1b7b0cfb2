// The card of one program: its source, its calls as they happen, and the refunds that it waits for.
import { element } from '../../browser/dom.js'
import { showCode } from '../../browser/highlight.js'
import { counted, money } from './format.js'

/**
 * @import { PendingCall } from 'codemode-isolate'
 * @import { Call, Program } from '../chats.js'
 * @import { View } from '../server.js'
 * @typedef {(decisions: Record<string, boolean>) => unknown} Decide
 */

/** @type {Record<string, string>} */
const CALL_LABELS = {
  running: 'Running',
  ok: 'Done',
  denied: 'Declined',
  skipped: 'Not run',
  aborted: 'Unknown',
}

/** @param {Call} call */
function callRow({ tool, args, status, error }) {
  const values = Object.entries(args ?? {}).map(([key, value]) =>
    key === 'cents' ? money(Number(value)) : value,
  )
  const label = CALL_LABELS[status]
  return element(
    'li',
    '',
    element('code', '', tool),
    element('span', 'arguments', label || !error ? values.join(' · ') : error),
    element('span', `state ${label ? status : 'failed'}`, label ?? 'Failed'),
  )
}

/**
 * @param {PendingCall[]} pending
 * @param {View['orders']} orders
 * @param {Decide} decide
 */
function approvalForm(pending, orders, decide) {
  const refunds = pending.map(({ callId, args }) => {
    const { orderId, cents, reason } = /** @type {{ orderId: string, cents: number, reason: string }} */ (
      args
    )
    const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked: true })
    const customer = orders.find(({ id }) => id === orderId)?.customer ?? 'No such order'
    const what = element(
      'span',
      '',
      element('strong', '', customer),
      element('small', '', `${orderId} · ${reason}`),
    )
    return {
      callId,
      cents,
      box,
      row: element('label', '', box, what, element('span', 'amount', money(cents))),
    }
  })
  const approve = element('button', 'primary')
  const decline = element('button', '', 'Decline all')
  const form = element(
    'fieldset',
    'approval',
    element('h3', '', `Approve ${counted(pending.length, 'refund')}?`),
    ...refunds.map(({ row }) => row),
    element('footer', '', element('small', '', 'Those without a tick are declined.'), decline, approve),
  )
  function showTotal() {
    const ticked = refunds.filter(({ box }) => box.checked)
    approve.textContent = `Approve ${money(ticked.reduce((sum, { cents }) => sum + cents, 0))}`
    approve.toggleAttribute('disabled', ticked.length === 0)
  }
  /** @param {boolean} approves */
  async function submit(approves) {
    form.toggleAttribute('disabled', true)
    await decide(Object.fromEntries(refunds.map(({ callId, box }) => [callId, approves && box.checked])))
    form.toggleAttribute('disabled', false)
  }
  form.addEventListener('change', showTotal)
  approve.addEventListener('click', () => submit(true))
  decline.addEventListener('click', () => submit(false))
  showTotal()
  return form
}

/**
 * @param {Program} program
 * @param {boolean} isBusy
 */
function stateOf({ outcome }, isBusy) {
  if (outcome?.success) return ['ok', 'Finished']
  if (outcome && !outcome.pending) return ['failed', 'Failed']
  if (isBusy) return ['running', 'Running']
  return outcome ? ['paused', 'Waiting for you'] : ['failed', 'Stopped']
}

/**
 * @param {Program} program
 * @param {View} view
 * @param {Decide} decide
 */
export function programCard(program, { isBusy, orders }, decide) {
  const { code, calls, outcome } = program
  const [state, label] = stateOf(program, isBusy)
  const source = element('pre', '')
  showCode(source, code)
  const title = [element('strong', '', 'Program'), element('small', '', counted(calls.length, 'call'))]
  const summary = element('summary', '', ...title, element('span', `badge ${state}`, label))
  // A call that the pause cut short is in the form.
  const listed = calls.filter(({ status }) => !outcome?.pending || status !== 'skipped')
  return element(
    'article',
    'program',
    element('details', '', summary, source),
    element('ul', 'calls', ...listed.map(callRow)),
    state === 'failed' && outcome?.error ? element('p', 'problem', outcome.error.message) : '',
    state === 'paused' ? approvalForm(outcome?.pending ?? [], orders, decide) : '',
  )
}

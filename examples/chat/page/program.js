// The card of one program: its source, its calls as they happen, and the refunds that it waits for.
import { element } from '../../browser/dom.js'
import { showCode } from '../../browser/highlight.js'
import { counted, money } from './format.js'

/**
 * @import { CodeModeOutcome } from 'codemode-isolate'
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
 * @param {CodeModeOutcome} outcome
 * @param {View['orders']} orders
 * @param {Decide} decide
 */
function approvalForm({ pending = [] }, orders, decide) {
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
 * @param {View} view
 */
function stateOf({ outcome, decisions }, { isAnswering }) {
  if (outcome?.success) return ['ok', 'Finished']
  if (decisions || outcome?.error?.name === 'Running' || (!outcome && isAnswering))
    return ['running', 'Running']
  if (outcome?.pending) return ['paused', 'Waiting for you']
  if (outcome?.error?.name === 'Expired') return ['expired', 'Expired']
  return ['failed', outcome ? 'Failed' : 'Stopped']
}

/**
 * Gives a function that calls `fill` only when its key has changed.
 * @returns {(key: unknown, fill: () => void) => void}
 */
function whenChanged() {
  let last = ''
  return (key, fill) => {
    if (last !== (last = JSON.stringify([key]))) fill()
  }
}

/**
 * Its parts change one by one: a click is lost if its target is replaced between the press and the release.
 * @param {Decide} decide
 */
export function programCard(decide) {
  const [count, badge, source] = [element('small', ''), element('span', ''), element('pre', '')]
  const [list, ending] = [element('ul', 'calls'), element('div', '')]
  const summary = element('summary', '', element('strong', '', 'Program'), count, badge)
  const [whenCodeChanged, whenCallsChanged, whenEndingChanged] = [whenChanged(), whenChanged(), whenChanged()]
  return {
    node: element('article', 'program', element('details', '', summary, source), list, ending),

    /** @type {(program: Program, view: View) => void} */
    update(program, view) {
      const { code, calls, outcome } = program
      const [state, label] = stateOf(program, view)
      // A call that waits for approval is in the form.
      const listed = calls.filter(({ status }) => !outcome?.pending || status !== 'skipped')
      count.textContent = counted(listed.length, 'call')
      Object.assign(badge, { className: `badge ${state}`, textContent: label })
      whenCodeChanged(code, () => showCode(source, code))
      whenCallsChanged(listed, () => list.replaceChildren(...listed.map(callRow)))
      whenEndingChanged([state, outcome], () => {
        if (state === 'paused' && outcome) ending.replaceChildren(approvalForm(outcome, view.orders, decide))
        else if (state === 'running' || !outcome?.error) ending.replaceChildren()
        else
          ending.replaceChildren(
            element('p', state === 'expired' ? 'remark' : 'problem', outcome.error.message),
          )
      })
    },
  }
}

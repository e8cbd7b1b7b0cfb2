// Shows a run: its state, logs, outcome and calls.
import { byId, element } from './dom.js'
import { showResult } from './result.js'

/** More rows than this would only make the page slow. */
const MAX_CALLS_SHOWN = 200

/** @param {number} bytes */
const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${(bytes / 1024).toFixed(1)} KiB`)

/** @param {'Running' | 'Succeeded' | 'Failed'} status */
function showStatus(status) {
  Object.assign(byId('status'), { textContent: status, className: status.toLowerCase() })
}

/** @param {number} elapsedMs */
export function showClock(elapsedMs) {
  byId('clock').textContent = `${Math.round(elapsedMs)} ms`
}

export function showStart() {
  showStatus('Running')
  byId('error').hidden = true
  for (const id of ['result', 'warnings', 'logs', 'timeline', 'call-summary']) byId(id).replaceChildren()
}

/** @param {string} entry */
export function showLog(entry) {
  byId('logs').append(element('li', '', entry))
}

/** @param {import('codemode-isolate/quickjs').CodeModeOutcome} outcome */
export function showOutcome({ result, error, warnings = [] }) {
  showStatus(error ? 'Failed' : 'Succeeded')
  byId('warnings').replaceChildren(...warnings.map((warning) => element('li', '', warning)))
  if (!error) return showResult(byId('result'), result)
  byId('error').hidden = false
  byId('error-name').textContent = error.name
  byId('error-line').textContent = error.line ? `line ${error.line}` : ''
  byId('error-message').textContent = error.message
  byId('error-snippet').textContent = error.snippet ?? ''
}

/** @param {import('codemode-isolate/quickjs').CodeModeTrace} trace */
export function showTimeline({ calls, durationMs }) {
  const rows = calls.slice(0, MAX_CALLS_SHOWN).map((call) => {
    const bar = element('span', 'bar')
    bar.style.marginLeft = `${(100 * call.startMs) / durationMs}%`
    bar.style.width = `${(100 * call.durationMs) / durationMs}%`
    const note = call.status === 'ok' ? `${Math.round(call.durationMs)} ms` : call.status
    const cells = [
      element('code', '', call.tool),
      element('span', 'track', bar),
      element('span', 'note', note),
    ]
    return element('li', call.status, ...cells)
  })
  byId('timeline').replaceChildren(...rows)
  const bytes = calls.reduce((sum, call) => sum + call.resultBytes, 0)
  if (bytes === 0 && rows.length === calls.length) return
  const count = rows.length < calls.length ? `the first ${rows.length} of ${calls.length}` : calls.length
  byId('call-summary').textContent = `${count}, with ${size(bytes)} of replies that the model is spared`
}

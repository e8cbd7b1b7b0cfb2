// Shows a list of like records as a table, and any other result as JSON.
import { element } from './dom.js'
import { showCode } from './highlight.js'

/** More lines than this would only make the page slow. */
const MAX_LINES = 2000

/** @param {unknown} value */
const isObject = (value) => typeof value === 'object' && value !== null

/** @param {unknown} value */
const alignment = (value) => (typeof value === 'number' ? 'number' : '')

/**
 * @param {unknown} result
 * @returns {result is [Record<string, unknown>, ...Record<string, unknown>[]]}
 */
function isTable(result) {
  if (!Array.isArray(result) || result.length > MAX_LINES || !isObject(result[0])) return false
  const columns = Object.keys(result[0]).join()
  const fits = (/** @type {object} */ row) =>
    isObject(row) && Object.keys(row).join() === columns && !Object.values(row).some(isObject)
  return columns !== '' && !Array.isArray(result[0]) && result.every(fits)
}

/**
 * @param {HTMLElement} container
 * @param {unknown} result
 */
export function showResult(container, result) {
  if (isTable(result)) {
    const head = Object.entries(result[0]).map(([key, value]) => element('th', alignment(value), key))
    const rows = result.map((row) =>
      Object.values(row).map((value) => element('td', alignment(value), String(value))),
    )
    container.replaceChildren(
      element('table', '', ...[head, ...rows].map((cells) => element('tr', '', ...cells))),
    )
    return
  }
  const lines = (JSON.stringify(result, null, 2) ?? 'undefined').split('\n')
  const hidden = lines.splice(MAX_LINES).length
  if (hidden > 0) lines.push(`// and ${hidden} more lines`)
  showCode(container, lines.join('\n'))
}

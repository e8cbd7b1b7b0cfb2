// A transparent textarea over a coloured copy of its text.
import { byId } from './dom.js'
import { showCode } from './highlight.js'

const input = /** @type {HTMLTextAreaElement} */ (byId('program'))
const painted = byId('painted')

input.addEventListener('input', () => showCode(painted, input.value))

export const editor = {
  get text() {
    return input.value
  },

  set text(text) {
    input.value = text
    showCode(painted, text)
  },

  /** @param {(text: string) => void} listener Hears of the user's own changes. */
  onEdit(listener) {
    input.addEventListener('input', () => listener(input.value))
  },

  /** @param {number | undefined} line From 1. */
  markError(line) {
    painted.querySelector('.failed')?.classList.remove('failed')
    if (line) painted.children[line - 1]?.classList.add('failed')
  },
}

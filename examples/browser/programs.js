// The tabs above the editor: the samples, each with the user's edits, which this browser keeps across reloads.
import { byId, element } from './dom.js'
import { editor } from './editor.js'
import { samples } from './samples.js'

const STORAGE_KEY = 'codemode-isolate playground'

/** @type {{ title?: string, edits: Record<string, string> }} */
const kept = { edits: {} }

/** Storage may be switched off, full or damaged. Edits then last until the page is closed. */
function withStorage(/** @type {() => void} */ use) {
  try {
    use()
  } catch {
    return
  }
}

const save = () => withStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(kept)))

/**
 * Shows the tab that was last open.
 * @param {() => void} onOpen Hears of each program that is put into the editor, the first too.
 */
export function showPrograms(onOpen) {
  withStorage(() => {
    const { title, edits } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '{}')
    Object.assign(kept, { title, edits: { ...edits } })
  })
  /** @type {Record<string, string>} */
  const originals = samples
  const tabs = new Map(Object.keys(samples).map((title) => [title, element('button', '', title)]))
  let current = kept.title && tabs.has(kept.title) ? kept.title : Object.keys(samples)[0]

  function showTabs() {
    for (const [title, tab] of tabs) {
      tab.setAttribute('aria-pressed', String(title === current))
      tab.classList.toggle('edited', title in kept.edits)
    }
    byId('reset').hidden = !(current in kept.edits)
  }

  /** @param {string} title */
  function open(title) {
    current = kept.title = title
    editor.text = kept.edits[title] ?? originals[title]
    showTabs()
    save()
    onOpen()
  }

  for (const [title, tab] of tabs) tab.addEventListener('click', () => open(title))
  editor.onEdit((text) => {
    if (text === originals[current]) delete kept.edits[current]
    else kept.edits[current] = text
    showTabs()
    save()
  })
  byId('reset').addEventListener('click', () => {
    if (!confirm('Discard your edits to this program?')) return
    delete kept.edits[current]
    open(current)
    byId('program').focus()
  })
  byId('samples').append(...tabs.values())
  open(current)
}

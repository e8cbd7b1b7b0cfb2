// Colours for TypeScript and JSON, one line at a time.
import { element } from './dom.js'

const PATTERNS = {
  comment: /\/\/.*|\/\*.*|^\s*\*.*/,
  key: /"(?:[^"\\]|\\.)*"(?=:)/,
  string: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/,
  tool: /\bexternal_\w+/,
  keyword:
    /\b(?:async|await|catch|const|declare|else|for|function|if|interface|let|new|of|return|throw|try|type|while)\b/,
  literal: /\b(?:\d[\d_.]*|true|false|null|undefined)\b/,
}
const KINDS = Object.keys(PATTERNS)
const groups = Object.values(PATTERNS).map(({ source }) => `(${source})`)
const TOKEN = new RegExp(groups.join('|'))

/** @param {string} line */
function highlightLine(line) {
  // `split` gives the plain text, then one place for each group, and so on.
  const parts = line.split(TOKEN).flatMap((text, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1]
    return text ? [kind ? element('span', kind, text) : text] : []
  })
  return element('div', 'line', ...parts)
}

/**
 * @param {HTMLElement} container Gets one child for each line.
 * @param {string} text
 */
export function showCode(container, text) {
  container.replaceChildren(...text.split('\n').map(highlightLine))
}

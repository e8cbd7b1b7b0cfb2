// How `npm start` prints a run.
import { styleText } from 'node:util'

/** @typedef {import('codemode-isolate').CodeModeTrace['calls']} Calls */
/** @typedef {import('codemode-isolate').CodeModeOutcome} Outcome */

const BAR_WIDTH = 36
const MAX_TIMELINE_ROWS = 40

/** @param {number} bytes */
const size = (bytes) => `${bytes.toLocaleString('en-US')} bytes`

/**
 * @param {string} title
 * @param {string} body
 */
export function section(title, body) {
  console.log(
    `\n${process.stdout.isTTY ? styleText('bold', title) : title}\n\n${body.replace(/^(?=.)/gm, '  ')}`,
  )
}

/**
 * Aligned columns under a header. Those that hold numbers are aligned to the right.
 * @param {Record<string, unknown>[]} rows
 */
function table(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))].map((name) => {
    const cells = rows.map(({ [name]: value }) =>
      typeof value === 'string' ? value : (JSON.stringify(value) ?? ''),
    )
    const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), name.length)
    const isNumeric = cells.every((cell) => /^(-?[\d,.]+( \w+)?)?$/.test(cell))
    return [name, '─'.repeat(width), ...cells].map((cell) =>
      isNumeric ? cell.padStart(width) : cell.padEnd(width),
    )
  })
  return Array.from({ length: rows.length + 2 }, (_, line) =>
    columns
      .map((column) => column[line])
      .join('  ')
      .trimEnd(),
  ).join('\n')
}

/** @param {unknown} value */
const isRow = (value) =>
  typeof value === 'object' && !Array.isArray(value) && Object.keys(value ?? {}).length > 0

/** @param {unknown} result */
export function answer(result) {
  if (Array.isArray(result) && result.length > 0 && result.every(isRow)) return table(result)
  return JSON.stringify(result, null, 2) ?? 'The program returned nothing.'
}

/** @param {NonNullable<Outcome['error']>} error */
export function failure({ name, message, line, snippet }) {
  return [`${name}${line ? ` at line ${line}` : ''}: ${message}`, snippet].filter(Boolean).join('\n\n')
}

/** @param {Calls} calls */
export function timeline(calls) {
  const first = Math.min(...calls.map((call) => call.startMs))
  const last = Math.max(...calls.map((call) => call.startMs + call.durationMs))
  /** @param {number} ms */
  const column = (ms) => Math.round(((ms - first) / (last - first || 1)) * BAR_WIDTH)
  const rows = calls
    .slice(0, MAX_TIMELINE_ROWS)
    .map(({ tool, startMs, durationMs, resultBytes, status }) => ({
      call: tool,
      time:
        ' '.repeat(column(startMs)) + '█'.repeat(Math.max(1, column(startMs + durationMs) - column(startMs))),
      start: `${startMs.toFixed(1)} ms`,
      took: `${durationMs.toFixed(1)} ms`,
      reply: size(resultBytes),
      status,
    }))
  const hidden = calls.length - rows.length
  return table(rows) + (hidden > 0 ? `\n… and ${hidden} more` : '')
}

/**
 * @param {Calls} calls
 * @param {Outcome} outcome
 */
export function sparedBytes(calls, outcome) {
  const replies = calls.reduce((sum, call) => sum + call.resultBytes, 0)
  const read = Buffer.byteLength(JSON.stringify(outcome))
  const verdict =
    replies > read
      ? `It was spared ${size(replies - read)} (${Math.floor(100 - (100 * read) / replies)}%).`
      : 'It was spared nothing.'
  return `The tools replied with ${size(replies)}, and the model reads ${size(read)}.\n${verdict}`
}

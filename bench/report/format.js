// Numbers and tables, as text and as Markdown.
import { CONTENDERS } from '../contenders/index.js'

/**
 * @typedef {object} Table
 * @property {string} id Names its place in docs/performance.md.
 * @property {string} title
 * @property {string[]} columns
 * @property {string[][]} rows
 */

/**
 * Three significant digits, but no fewer than the whole part has and no more than two decimals.
 * @param {number} value
 */
export function figure(value) {
  const digits = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2
  return value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits })
}

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString('en-US')
/** @param {number} value */
export const ms = (value) => `${figure(value)} ms`
/** @param {number} value */
export const times = (value) => `${figure(value)}×`

/**
 * A row for each contender, starting with its label.
 * @template Result
 * @param {Record<string, Result>} results
 * @param {(result: Result) => string[]} cells
 */
export const contenderRows = (results, cells) =>
  Object.entries(results).map(([name, result]) => [CONTENDERS[name].label, ...cells(result)])

/**
 * The header and the rows, padded. Columns of numbers are aligned to the right.
 * @param {Table} table
 */
function align({ columns, rows }) {
  const layout = columns.map((name, index) => ({
    width: Math.max(3, name.length, ...rows.map((row) => row[index].length)),
    right: rows.every((row) => /^(-?[\d,.]+( ?\S+)?)?$/.test(row[index])),
  }))
  const [header, ...body] = [columns, ...rows].map((row) =>
    layout.map(({ width, right }, index) => (right ? row[index].padStart(width) : row[index].padEnd(width))),
  )
  return { layout, header, body }
}

/** @param {Table} table */
export function asText(table) {
  const { layout, header, body } = align(table)
  const lines = [header, layout.map(({ width }) => '─'.repeat(width)), ...body]
  return [table.title, '', ...lines.map((cells) => `  ${cells.join('  ')}`.trimEnd())].join('\n')
}

/** @param {Table} table */
export function asMarkdown(table) {
  const rows = table.rows.map((row) => row.map((cell) => cell.replaceAll('|', '\\|')))
  const { layout, header, body } = align({ ...table, rows })
  const rule = layout.map(({ width, right }) => (right ? ':' : '').padStart(width, '-'))
  const lines = [header, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`)
  return [`<!-- table: ${table.id} -->`, `**${table.title}**`, lines.join('\n')].join('\n\n')
}

// Rows as CSV text.
import Papa from 'papaparse'
import { DELIMITERS } from './layout.js'

export interface WriteOptions {
  delimiter?: string
  columns?: string[]
  /** False for a file that no spreadsheet will open. */
  escapeFormulas?: boolean
}

/** What a spreadsheet would evaluate. A signed number stays one. */
const FORMULA = /^(?![+-]\d[\d.,]*(?:[eE][+-]?\d+)?%?$)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/
/** The library builds its text cell by cell, which takes many times the text's own memory. */
const ROWS_AT_ONCE = 500
/** Starts a row of empty cells, which would otherwise read back as a blank line. */
const QUOTED_NOTHING = { toString: () => '' }

function columnsOf(records: Record<string, unknown>[]): string[] {
  const columns = new Set<string>()
  for (const record of records)
    for (const key of Object.keys(record)) if (record[key] !== undefined) columns.add(key)
  return [...columns]
}

/** `rows` is plain data. */
export function writeCsv(rows: unknown, options: WriteOptions, warn: (warning: string) => void): string {
  const isRecord = (row: unknown): boolean => typeof row === 'object' && row !== null && !Array.isArray(row)
  const areArrays = Array.isArray(rows) && rows.every(Array.isArray)
  if (!Array.isArray(rows) || !(areArrays || rows.every(isRecord)))
    throw new TypeError('toCsv takes an array of objects, or an array of arrays')
  const records = rows as Record<string, unknown>[]
  const { delimiter = ',', escapeFormulas = true, columns = areArrays ? [] : columnsOf(records) } = options
  let changed = 0
  let firstChanged = ''

  function cellOf(value: unknown): unknown {
    const cell = typeof value === 'object' && value !== null ? JSON.stringify(value) : (value ?? '')
    if (escapeFormulas && typeof cell === 'string' && FORMULA.test(cell) && changed++ === 0)
      firstChanged = cell
    return cell
  }

  function cellsOf(row: Record<string, unknown> | unknown[]): unknown[] {
    const cells = Array.isArray(row)
      ? Array.from(row, cellOf)
      : columns.map((key) => (Object.hasOwn(row, key) ? cellOf(row[key]) : ''))
    if (!cells.some((cell) => cell !== '')) cells[0] = QUOTED_NOTHING
    return cells
  }

  function linesOf(table: unknown[][]): string {
    const isOneColumn = table[0]!.length === 1
    // Unquoted, the cells of a single column might read back as several.
    const quotes = (cell: unknown): boolean =>
      cell === QUOTED_NOTHING || (isOneColumn && DELIMITERS.some((other) => String(cell).includes(other)))
    return Papa.unparse(table, { delimiter, quotes, escapeFormulae: escapeFormulas && FORMULA })
  }

  let text = columns.length > 0 ? linesOf([cellsOf(columns)]) : ''
  for (let at = 0; at < records.length; at += ROWS_AT_ONCE) {
    const lines = linesOf(records.slice(at, at + ROWS_AT_ONCE).map(cellsOf))
    // `join` makes one flat string of the library's many pieces.
    text += text === '' ? lines : ['\r\n', lines].join('')
  }
  if (changed > 0)
    warn(
      `toCsv put ' in front of ${changed === 1 ? 'a cell' : `${changed} cells`} that a spreadsheet would run as a formula, ` +
        `such as ${JSON.stringify(firstChanged.slice(0, 40))}. If no spreadsheet will open the file, pass { escapeFormulas: false }.`,
    )
  return text
}

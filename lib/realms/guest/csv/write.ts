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

  function lineOf(values: unknown[]): string {
    const cells = Array.from(values, cellOf)
    // Unquoted, an empty row would read back as a blank line, and a lone cell might read back as several.
    const quotes =
      cells.length === 1
        ? cells[0] === '' || DELIMITERS.some((other) => `${cells[0] as string}`.includes(other))
        : cells.every((cell) => cell === '') && [true]
    return Papa.unparse([cells], { delimiter, quotes, escapeFormulae: escapeFormulas && FORMULA })
  }

  const valuesOf = (row: Record<string, unknown>): unknown[] =>
    Array.isArray(row) ? row : columns.map((key) => (Object.hasOwn(row, key) ? row[key] : null))
  let text = columns.length > 0 ? lineOf(columns) : undefined
  for (let at = 0; at < records.length; at += ROWS_AT_ONCE) {
    const lines = records.slice(at, at + ROWS_AT_ONCE).map((row) => lineOf(valuesOf(row)))
    text = text === undefined ? lines.join('\r\n') : `${text}\r\n${lines.join('\r\n')}`
  }
  if (changed > 0)
    warn(
      `toCsv put ' in front of ${changed === 1 ? 'a cell' : `${changed} cells`} that a spreadsheet would run as a formula, ` +
        `such as ${JSON.stringify(firstChanged.slice(0, 40))}. If no spreadsheet will open the file, pass { escapeFormulas: false }.`,
    )
  return text ?? ''
}

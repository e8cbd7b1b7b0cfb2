// `parseCsv` and `toCsv`.
import Papa from 'papaparse'
import { isPlainObject } from '../../../values/kinds.js'
import type { GlobalsModule, Kit } from '../kit.js'
import { toPlain } from '../to-plain.js'

interface ParseOptions {
  delimiter?: string
  /** False gives each row as an array, the first too. */
  header?: boolean
}

interface WriteOptions {
  delimiter?: string
  columns?: string[]
}

const DELIMITERS = [',', ';', '\t', '|']
/** For a single column, whose cells may hold any of those. */
const NO_DELIMITER = '\u001f'
const SAMPLE_ROWS = 20
const SAMPLE_LENGTH = 65_536
/** Excel's way of naming the separator. */
const SEPARATOR_LINE = /^sep=(.)\r?\n/i
/** What a spreadsheet would evaluate. A signed number stays one. */
const FORMULA = /^(?![+-]\d[\d.,]*(?:[eE][+-]?\d+)?%?$)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/

function checkOptions(name: string, options: unknown, known: string[]): void {
  if (typeof options !== 'object' || options === null)
    throw new TypeError(`${name}: the options must be an object`)
  const unknown = Object.keys(options).find((key) => !known.includes(key))
  if (unknown)
    throw new TypeError(`${name}: there is no option "${unknown}". It takes ${known.join(' and ')}`)
}

/** The one that splits the first row, and of several the one that splits the next rows alike. */
function guessDelimiter(sample: string, hasHeader: boolean): string {
  let best = { delimiter: hasHeader ? NO_DELIMITER : ',', alike: 0, width: 1 }
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse<string[]>(sample, { delimiter, preview: SAMPLE_ROWS, skipEmptyLines: true })
    const width = data[0]?.length ?? 0
    const alike = data.filter((row) => row.length === width).length
    if (width > 1 && (alike > best.alike || (alike === best.alike && width > best.width)))
      best = { delimiter, alike, width }
  }
  return best.delimiter
}

function readRows(given: string, { delimiter, header = true }: ParseOptions): string[][] {
  const marked = given.replace(/^\ufeff/, '')
  const text = marked.replace(SEPARATOR_LINE, '')
  const sample = text.slice(0, SAMPLE_LENGTH)
  delimiter ??= SEPARATOR_LINE.exec(marked)?.[1] ?? guessDelimiter(sample, header)
  // The library takes one kind of line end for a whole file, and files mix LF with CRLF.
  const newline = Papa.parse(sample, { delimiter, preview: 1 }).meta.linebreak === '\r' ? '\r' : '\n'
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline })
  const [error] = errors
  if (error)
    throw new SyntaxError(`parseCsv: row ${(error.row ?? 0) + 1} has a quote that is unclosed or misplaced`)
  for (const row of data) if (row.at(-1)?.endsWith('\r')) row.push(row.pop()!.slice(0, -1))
  return data.filter((row) => row.length > 1 || row[0]?.trim())
}

/** A title that came before gets `_2`, `_3` and so on. */
function keysOf(titles: string[]): string[] {
  const keys = new Set<string>()
  for (const title of titles) {
    let key = title.trim()
    for (let count = 2; keys.has(key); count++) key = `${title.trim()}_${count}`
    keys.add(key)
  }
  return [...keys]
}

function parseCsv(text: unknown, options: ParseOptions = {}): unknown[] {
  if (typeof text !== 'string')
    throw new TypeError(
      `parseCsv takes the CSV as a string, and got ${Array.isArray(text) ? 'an array' : text === null ? 'null' : typeof text}`,
    )
  checkOptions('parseCsv', options, ['delimiter', 'header'])
  const rows = readRows(text, options)
  if (options.header === false) return rows
  const keys = keysOf(rows.shift() ?? [])
  return rows.map((row, index) => {
    if (row.length > keys.length && row.slice(keys.length).some(Boolean))
      throw new SyntaxError(
        `parseCsv: row ${index + 2} has ${row.length} cells, and the header has ${keys.length}. { header: false } gives the rows as arrays`,
      )
    return Object.fromEntries(keys.map((key, column) => [key, row[column] ?? '']))
  })
}

const cellOf = (value: unknown): unknown =>
  typeof value === 'object' && value !== null ? JSON.stringify(value) : value

function writeCsv(rows: unknown, options: WriteOptions): string {
  checkOptions('toCsv', options, ['delimiter', 'columns'])
  const areArrays = Array.isArray(rows) && rows.every(Array.isArray)
  if (
    !Array.isArray(rows) ||
    !(
      areArrays ||
      rows.every((row) => typeof row === 'object' && row !== null && isPlainObject(row as object))
    )
  )
    throw new TypeError('toCsv takes an array of objects, or an array of arrays')
  const records = rows as Record<string, unknown>[]
  const columns = options.columns ?? (areArrays ? [] : [...new Set(records.flatMap(Object.keys))])
  const cellsOf = (row: Record<string, unknown>): unknown[] =>
    Array.isArray(row) ? row : columns.map((key) => (Object.hasOwn(row, key) ? row[key] : null))
  const table = records.map((row) => cellsOf(row).map(cellOf))
  if (columns.length > 0) table.unshift(columns)
  return Papa.unparse(table, { delimiter: options.delimiter ?? ',', escapeFormulae: FORMULA })
}

export default function csv(kit: Kit): GlobalsModule {
  /** By the rules for all values, so a date is an ISO string and `NaN` gets its warning. */
  function toCsv(rows: unknown, options: WriteOptions = {}): string {
    return writeCsv(JSON.parse(JSON.stringify(toPlain(kit, rows, 'the rows of toCsv')) ?? 'null'), options)
  }
  return { globals: { parseCsv, toCsv } }
}

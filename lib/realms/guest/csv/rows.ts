// CSV text as rows of cells, before anything is known of what the rows are.
import Papa from 'papaparse'

export interface Row {
  cells: string[]
  /** As a spreadsheet counts: from 1, blank rows too. */
  number: number
  followsBlank: boolean
  hasBrokenQuote: boolean
}

export interface Dialect {
  delimiter: string
  /** Spaces around a cell are padding, unless they are inside its quotes. */
  trim: boolean
}

/** How exports keep a spreadsheet from reading `007` as a number. */
const EXCEL_TEXT = /^="([^"]*)"$/
const LINE_END_SAMPLE = 65_536

/** The library sees a quote only at the very start of a cell, and files put a space or `=` before it. */
function withQuotesFirst(text: string, delimiter: string): string {
  const edge = `${delimiter.replace(/[^\w\s]/g, '\\$&')}|[\\r\\n]`
  if (delimiter === ' ' || !(text.includes(' "') || text.includes('="'))) return text
  if (!new RegExp(`(?:^|${edge})(?: +=?|=)"`).test(text)) return text
  return text.replace(new RegExp(`(^|${edge}) *=?("[^"]*(?:""[^"]*)*")(?= *(?:${edge}|$))`, 'g'), '$1$2')
}

function tidy(cells: string[], written: string, trim: boolean): void {
  const last = cells.length - 1
  const isQuoted = (cell: string): boolean => written.includes(`"${cell.replaceAll('"', '""')}"`)
  if (cells[last]!.endsWith('\r') && !isQuoted(cells[last]!)) cells[last] = cells[last]!.slice(0, -1)
  for (let at = 0; at <= last; at++) {
    const cell = cells[at]!
    const first = cell[0]
    if (first === '=') cells[at] = cell.replace(EXCEL_TEXT, '$1')
    else if (trim && (first === ' ' || cell[cell.length - 1] === ' ') && !isQuoted(cell))
      cells[at] = cell.trim()
  }
}

/** A spreadsheet saves an empty row as separators alone. `toCsv` marks one that is data by quoting its first cell. */
function isBlank(cells: string[], written: string): boolean {
  if (cells[0]!.trim() !== '' || cells.some((cell) => cell.trim() !== '')) return false
  return !(written[0] === '"' && (cells.length === 1 || !written.includes('"', 2)))
}

/** Each row that is not blank, until `take` returns false. No list of them is kept, since files can be large. */
export function forEachRow(
  given: string,
  { delimiter, trim }: Dialect,
  take: (row: Row) => boolean | void,
): void {
  const text = withQuotesFirst(given, delimiter)
  // The library takes one kind of line end for a whole file, and files mix LF with CRLF.
  const { linebreak } = Papa.parse(text.slice(0, LINE_END_SAMPLE), { delimiter, preview: 1 }).meta
  let start = 0
  let number = 0
  let lastNumber = 0
  Papa.parse<string[]>(text, {
    delimiter,
    newline: linebreak === '\r' ? '\r' : '\n',
    fastMode: false,
    step({ data: cells, errors, meta }, parser) {
      const written = text.slice(start, (start = meta.cursor))
      number++
      tidy(cells, written, trim)
      if (errors.length === 0 && isBlank(cells, written)) return
      const row = { cells, number, followsBlank: number > lastNumber + 1, hasBrokenQuote: errors.length > 0 }
      lastNumber = number
      if (take(row) === false) parser.abort()
    },
  })
}

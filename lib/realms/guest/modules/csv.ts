// `parseCsv` and `toCsv`.
import { findLayout } from '../csv/layout.js'
import { Records } from '../csv/records.js'
import { forEachRow } from '../csv/rows.js'
import { createCellSharer } from '../csv/shared-cells.js'
import { writeCsv, type WriteOptions } from '../csv/write.js'
import type { GlobalsModule, Kit } from '../kit.js'
import { checkOptions, textIn } from '../support/input.js'
import { toPlain } from '../to-plain.js'

interface ParseOptions {
  delimiter?: string
  /** False gives each row as an array, the first too. */
  header?: boolean
  skipRows?: number
  trim?: boolean
  encoding?: string
}

/** Excel's way of naming the separator. */
const SEPARATOR_LINE = /^"?sep=(.)"?(?=[\r\n])/i
/** Text that comes out of a chat or a README. */
const FENCE = /^\s*```\w*(?=[\r\n])/

/** The lines that wrap a table become blank, so that the rows keep their numbers. */
function unwrap(text: string): { table: string; delimiter: string | undefined } {
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(text))
    throw new SyntaxError(
      `parseCsv: this is HTML or XML, and no CSV. It starts ${JSON.stringify(text.slice(0, 60))}`,
    )
  if (/^(?:[^\0]\0){2}|^(?:\0[^\0]){2}|^\ufffd\ufffd.?\0/.test(text))
    throw new SyntaxError(
      "parseCsv: this is UTF-16 that was read as UTF-8. Pass its bytes, with { encoding: 'utf-16le' }",
    )
  const unfenced = FENCE.test(text) ? text.replace(FENCE, '').replace(/```\s*$/, '') : text
  // A CRLF that is written in text mode on Windows gets a second CR.
  const table = unfenced.replaceAll('\r\r\n', '\r\n')
  // DOS ended its files with Ctrl-Z, and some writers pad them with NUL.
  let end = table.length
  while (table[end - 1] === '\x1a' || table[end - 1] === '\0') end--
  const [line = '', delimiter] = SEPARATOR_LINE.exec(table) ?? []
  return { table: table.slice(line.length, end), delimiter }
}

export default function csv(kit: Kit): GlobalsModule {
  const warn = (problem: string): void => kit.warn(`parseCsv ${problem}.`)

  function parseCsv(input: unknown, options: ParseOptions = {}): unknown[] {
    const known = {
      delimiter: 'string',
      header: 'boolean',
      skipRows: 'number',
      trim: 'boolean',
      encoding: 'string',
    } as const
    checkOptions('parseCsv', options, known)
    const { header = true, trim = true, skipRows, encoding } = options
    const { table, delimiter: named } = unwrap(textIn(kit, 'parseCsv', input, encoding))
    if (table.includes('\ufffd'))
      warn('found "\ufffd" in the text: letters were lost when it was read in the wrong encoding')
    const layout = findLayout(table, { delimiter: options.delimiter || named, header, skipRows })
    if (layout.doubt) warn(layout.doubt)

    const firstRow = layout.sample[0]?.number ?? (skipRows ?? 0) + 1
    const arrays: string[][] = []
    const share = createCellSharer()
    let records: Records | undefined
    forEachRow(table, { delimiter: layout.delimiter, trim }, (row) => {
      if (row.number < firstRow) return
      if (row.hasBrokenQuote)
        throw new SyntaxError(`parseCsv: row ${row.number} has a quote that is unclosed or misplaced`)
      if (!header) arrays.push(row.cells.map(share))
      else if (records) records.add(row)
      else records = new Records(layout, row, warn)
    })
    return records?.finish() ?? arrays
  }

  /** By the rules for all values, so a date is an ISO string and `NaN` gets its warning. */
  function toCsv(rows: unknown, options: WriteOptions = {}): string {
    checkOptions('toCsv', options, { delimiter: 'string', columns: 'array', escapeFormulas: 'boolean' })
    let lost: string | undefined
    const plain = toPlain(kit, rows, 'the rows of toCsv', undefined, (value) => (lost ??= value))
    const text = writeCsv(plain, options, kit.warn)
    // The value may be in a column that is left out.
    if (lost !== undefined && !options.columns) kit.load('lost-text').note(text, `${lost} in text from toCsv`)
    return text
  }

  return { globals: { parseCsv, toCsv } }
}

// Finds a file's separator and its header from its first rows. Exports put titles, comments and details above a table.
import { forEachRow, type Row } from './rows.js'

export const DELIMITERS = [',', ';', '\t', '|']
/** For a single column, whose cells may hold any of those. */
const NO_DELIMITER = '\u001f'
const SAMPLE_ROWS = 60
const SAMPLE_LENGTH = 65_536
/** How many rows under a header have to bear it out. */
const WITNESSES = 10

export interface Layout {
  delimiter: string
  /** The header, if the file has one, and the rows after it. */
  sample: Row[]
  /** What the program's author should know of a choice that the file does not settle. */
  doubt?: string
}

export interface LayoutOptions {
  delimiter?: string
  header: boolean
  /** Given, the next row is the first of the table. */
  skipRows?: number
}

/** A number, an amount or a date. */
export const isFigure = (cell: string): boolean => /^[^\p{L}\d]*\d/u.test(cell) && !/\p{L}{4}/u.test(cell)
export const filledOf = ({ cells }: Row): string[] => cells.filter((cell) => cell !== '')
export const excerptOf = (row: Row): string => JSON.stringify(filledOf(row).join(', ').slice(0, 60))
const isComment = ({ cells }: Row): boolean => /^(?:#|\/\/)/.test(cells[0]!)
const isMost = <Item>(items: Item[], test: (item: Item) => boolean): boolean =>
  2 * items.filter(test).length > items.length

/** Words above a column of figures are the surest sign of a header. */
export function namesFigures({ cells }: Row, below: Row[]): boolean {
  return cells.some(
    (cell, at) => cell !== '' && !isFigure(cell) && isMost(below, (row) => isFigure(row.cells[at] ?? '')),
  )
}

function mayBeHeader(row: Row, below: Row[]): boolean {
  const [first = '', ...others] = filledOf(row)
  const { length } = row.cells
  return (
    others.length > 0 &&
    !isFigure(first) &&
    !first.startsWith('# ') &&
    // A column may be named after a year or a month.
    others.every((title) => !isFigure(title) || /^(?:19|20)\d\d(?:\D\w\d?)?$/.test(title)) &&
    (below.length === 0 ||
      isMost(below, ({ cells }) => cells.length >= length && !cells.slice(length).some(Boolean)))
  )
}

/** Whether `row` is no part of the table that `header` would start. */
function standsAbove(row: Row, header: Row, isSure: boolean): boolean {
  const { cells } = row
  const filled = filledOf(row).length
  // The header of a table whose first column is an index.
  if (cells[0] === '' && filled === cells.length - 1 && cells.length === header.cells.length) return false
  if (filled === 1) return true
  if (isComment(row) && (cells.length !== header.cells.length || (isSure && cells[0]!.startsWith('# '))))
    return true
  const isLabelled = cells[0]!.endsWith(':') && !cells[1]!.endsWith(':')
  if (filled < filledOf(header).length) return isSure || isLabelled || header.followsBlank
  return isSure && isLabelled
}

/** A new row of words, under a blank row and above figures. */
function startsTable(rows: Row[], at: number): boolean {
  const row = rows[at]!
  if (at === 0 || !row.followsBlank || row.cells[0] === rows[0]!.cells[0]) return false
  const below = rows.slice(at + 1, at + 1 + WITNESSES)
  return mayBeHeader(row, below) && namesFigures(row, below)
}

interface Table extends Layout {
  above: Row[]
  isSure: boolean
}

function tableOf(rows: Row[], delimiter: string, mayHaveTitle: boolean): Table {
  for (let at = mayHaveTitle ? rows.length - 1 : 0; at > 0; at--) {
    const header = rows[at]!
    const below = rows.slice(at + 1, at + 1 + WITNESSES)
    const followsDetails = startsTable(rows, at) && !mayBeHeader(rows[0]!, [])
    // Nearly every row fails this, and it is the cheapest test.
    if (!(followsDetails || standsAbove(rows[0]!, header, true)) || !mayBeHeader(header, below)) continue
    const isSure = namesFigures(header, below)
    const above = rows.slice(0, at)
    const areDetails = followsDetails && above.every((row) => filledOf(row).length <= 2)
    if (areDetails || above.every((row) => standsAbove(row, header, isSure)))
      return { delimiter, sample: rows.slice(at), above, isSure }
  }
  return { delimiter, sample: rows, above: [], isSure: true }
}

const widthOf = ({ sample }: Layout): number => sample[0]?.cells.length ?? 0

/** Rows as wide as the header speak for a separator, and others against it. */
function scoreOf(table: Layout): number {
  return table.sample.reduce((score, { cells }) => score + (cells.length === widthOf(table) ? 1 : -1), 0)
}

function sampleOf(text: string, delimiter: string, skipRows = 0): Row[] {
  const rows: Row[] = []
  forEachRow(skipRows > 0 ? text : text.slice(0, SAMPLE_LENGTH), { delimiter, trim: true }, (row) => {
    if (row.number > skipRows) rows.push(row)
    return rows.length < SAMPLE_ROWS
  })
  return rows
}

/** `name`, `Doe, Jane`, `Roe, Rick` is one column, and reads just as well as a title above two. */
function mayBeOneColumn({ above, sample, isSure }: Table): boolean {
  if (above.length === 0 || isSure || sample[0]!.followsBlank) return false
  return above.every((row) => row.cells.length === 1 && !isComment(row))
}

function oneColumn(text: string, { skipRows }: LayoutOptions, tables: Table[]): Layout {
  const rows = sampleOf(text, NO_DELIMITER, skipRows)
  const first = rows.findIndex(({ cells }) => !cells[0]!.startsWith('# '))
  const hasComments = skipRows === undefined && first > 0 && !isFigure(rows[first]!.cells[0]!)
  const sample = hasComments ? rows.slice(first) : rows
  function splitsAlike(table: Table): boolean {
    const widths = [...table.above, ...table.sample].slice(1).map(({ cells }) => cells.length)
    return widths.length > 1 && widths.every((width) => width > 1 && width === widths[0])
  }
  const doubt =
    skipRows === undefined && tables.some(splitsAlike)
      ? `read one column, named ${excerptOf(sample[0]!)}. If that is a title, pass { skipRows: ${sample[0]!.number} }`
      : undefined
  return { delimiter: NO_DELIMITER, sample, doubt }
}

export function findLayout(text: string, options: LayoutOptions): Layout {
  const { delimiter, header, skipRows } = options
  const tables = (delimiter === undefined ? DELIMITERS : [delimiter]).map((each) =>
    tableOf(sampleOf(text, each, skipRows), each, skipRows === undefined),
  )
  const [best] = tables
    .filter((table) => delimiter !== undefined || widthOf(table) > 1)
    .sort((a, b) => scoreOf(b) - scoreOf(a) || widthOf(b) - widthOf(a))
  if (!header) return { delimiter: best?.delimiter ?? ',', sample: [] }
  if (best === undefined) return oneColumn(text, options, tables)

  const { above, sample, isSure } = best
  const second = sample.find((_, at) => startsTable(sample, at))
  if (second)
    best.doubt = `kept row ${second.number}, ${excerptOf(second)}, which looks like the header of another table. { skipRows: ${second.number - 1} } starts there`
  if (above.length === 0) return best
  const { number } = sample[0]!
  if (mayBeOneColumn(best)) {
    const isProse = text.slice(0, SAMPLE_LENGTH).includes(`${sample[0]!.cells[0]}${best.delimiter} `)
    if (isProse || above.length >= sample.length) return oneColumn(text, options, tables)
    // A single column would have had its commas quoted, but not the other separators.
    if (best.delimiter !== ',' && delimiter === undefined)
      throw new SyntaxError(
        `parseCsv cannot tell whether ${excerptOf(above[0]!)} is a title or the header of a single column. ` +
          `Pass { skipRows: ${number - 1} } for a title, or { skipRows: 0 } for a header`,
      )
  }
  if (above.every((row) => isComment(row) || (isSure && filledOf(row).length === 1))) return best
  return {
    ...best,
    doubt: `took row ${number} for the header, and left out what is above it, from ${excerptOf(above[0]!)} on. { skipRows } chooses another`,
  }
}

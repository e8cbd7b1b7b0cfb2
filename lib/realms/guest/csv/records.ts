// The rows under a header, as objects.
import { excerptOf, filledOf, isFigure, type Layout, namesFigures } from './layout.js'
import type { Row } from './rows.js'
import { createCellSharer } from './shared-cells.js'

type CsvRecord = Record<string, string>
type Warn = (problem: string) => void

/** So many full rows make a short one at the end stand out. */
const REGULAR_ROWS = 3
const TOTAL = /^(?:(?:grand |sub-?)?totals?|totaa?le?|sum|summe|gesamt(?:summe)?|итого|合計|合计|总计)\s*:?$/i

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

/** As under a table: "End of report". */
function mayBeFooter(row: Row): boolean {
  const [only = '', other] = filledOf(row)
  return other === undefined && only.includes(' ') && !isFigure(only)
}

export class Records {
  private readonly records: CsvRecord[] = []
  private readonly titles: string[]
  private readonly keys: string[]
  private readonly blank: CsvRecord
  private readonly share = createCellSharer()
  /** Held back until it is known whether data follows. */
  private footer: Row[] = []
  private last: Row | undefined
  private shortRows = 0

  constructor(
    { sample }: Layout,
    header: Row,
    private readonly warn: Warn,
  ) {
    this.titles = header.cells
    this.keys = keysOf(this.titles)
    // A column with neither a title nor a value comes of a stray separator.
    const used = this.keys.filter((_, at) => sample.some(({ cells }) => cells[at]) || header.cells[at])
    // Through JSON, V8 gives the object and its copies exactly the room that they need.
    this.blank = JSON.parse(JSON.stringify(Object.fromEntries(used.map((key) => [key, ''])))) as CsvRecord

    const [, first, ...below] = sample
    if (2 * filledOf(header).length < used.length)
      warn(
        `found few titles in row ${header.number}, ${excerptOf(header)}. If the header is further down, pass { skipRows }`,
      )
    else if (first?.cells[0] === '' && !first.cells.some(isFigure) && namesFigures(first, below))
      warn(`kept row ${first.number}, ${excerptOf(first)}, which looks like units or a second header`)
  }

  add(row: Row): void {
    const { cells } = row
    const { titles } = this
    if (titles.length > 1) {
      if (cells.length < titles.length && /^#(?:\s|$)/.test(cells[0]!)) return
      if (cells[0] === titles[0] && titles.every((title, at) => cells[at] === title))
        return this.warn('left out rows that repeat the header')
      const isApart = cells.length === 1 || row.followsBlank || this.footer.length > 0
      if (isApart && this.last && this.shortRows === 0 && mayBeFooter(row)) return void this.footer.push(row)
    }
    if (this.footer.length > 0) for (const held of this.footer.splice(0)) this.keep(held)
    this.keep(row)
  }

  finish(): CsvRecord[] {
    const { footer, last, records } = this
    const isRegular = records.length >= REGULAR_ROWS
    if (footer[0] && (footer[0].followsBlank || (isRegular && footer[0].cells.length === 1))) {
      this.warn(`left out the text under the table, from row ${footer[0].number}: ${excerptOf(footer[0])}`)
    } else {
      for (const held of footer) this.keep(held)
    }
    if (last === undefined || records.length === 1) return records
    const [label = '', ...others] = filledOf(last)
    if (TOTAL.test(label) && others.some(isFigure))
      this.warn(
        `kept row ${last.number}, ${excerptOf(last)}, which looks like totals. Leave it out of sums and counts`,
      )
    else if (records.length > REGULAR_ROWS && this.shortRows === 1 && last.cells.length < this.titles.length)
      this.warn(`found cells missing from the last row, ${excerptOf(last)}. The file may have been cut short`)
    return records
  }

  private keep(row: Row): void {
    const { cells, number } = row
    const { keys, share } = this
    if (cells.length > keys.length && cells.slice(keys.length).some(Boolean))
      throw new SyntaxError(
        `parseCsv: row ${number} has ${cells.length} cells, and the header has ${keys.length}. ` +
          '{ skipRows } passes over lines above the header, and { header: false } gives the rows as arrays',
      )
    const record = { ...this.blank }
    for (let at = 0; at < keys.length; at++) if (cells[at]) record[keys[at]!] = share(cells[at]!, at)
    if (cells.length < keys.length) this.shortRows++
    this.records.push(record)
    this.last = row
  }
}

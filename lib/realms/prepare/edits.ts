// Changes to a program's text that keep every line where it is, and record the columns that they move.
import type { ColumnShift } from './contract.js'
import { blanked, Cursor } from './text.js'

export interface Span {
  start: number
  end: number
}

interface Edit extends Span {
  text: string
  /** Orders edits at one offset: closers from the inside out, additions, openers from the outside in, the rest. */
  rank: number
}

const REPLACEMENT_RANK = 2 ** 29

/** No inserted text may hold a line break. An edit inside a replaced span is dropped with it. */
export class Edits {
  /** Where the latest blanked span ends. */
  blankedUpTo = -1
  private readonly list: Edit[] = []

  /** The rest of the span is filled with spaces. */
  replace(start: number, end: number, text: string): void {
    this.list.push({ start, end, text, rank: REPLACEMENT_RANK })
  }

  blank(start: number, end: number): void {
    this.replace(start, end, '')
    this.blankedUpTo = end
  }

  /** Of two spans that share an end, the outer one must be wrapped first. */
  wrap({ start, end }: Span, opener: string, closer: string): void {
    const rank = this.list.length + 1
    if (opener) this.list.push({ start, end: start, text: opener, rank })
    if (closer) this.list.push({ start: end, end, text: closer, rank: -rank })
  }

  /** Adds text after whatever ends at `offset`. */
  append(offset: number, text: string): void {
    this.list.push({ start: offset, end: offset, text, rank: 0 })
  }

  apply(source: string): { text: string; shifts: ColumnShift[] } {
    const shifts: ColumnShift[] = []
    const cursor = new Cursor(source)
    let output = ''
    let done = 0
    for (const { start, end, text } of this.list.sort((a, b) => a.start - b.start || a.rank - b.rank)) {
      if (start < done) continue
      output += source.slice(done, start) + text
      done = end
      const spaces = blanked(source.slice(start, end))
      const lineBreak = spaces.indexOf('\n')
      const room = lineBreak === -1 ? spaces.length : lineBreak
      output += spaces.slice(Math.min(text.length, room))
      if (text.length <= room || lineBreak !== -1) continue

      const { line, column } = cursor.moveTo(end)
      const previous = shifts.at(-1)
      const delta = (previous?.[0] === line ? previous[2] : 0) - (text.length - room)
      shifts.push([line, column - delta, delta])
    }
    return { text: output + source.slice(done), shifts }
  }
}

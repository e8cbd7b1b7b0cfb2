// Small operations on source text. A line ends at LF or CRLF; a lone CR has become LF before any of this runs.

const TRIVIA = /(?:\s+|\/\/.*|\/\*[^]*?\*\/)*/y
const WORD = /(?:[\p{ID_Continue}$\u200c\u200d]|\\u(?:\{\w+\})?)*/uy

function endOfMatch(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset
  return pattern.test(text) ? pattern.lastIndex : offset
}

/** Where the first token at or after `offset` starts. */
export function nextToken(text: string, offset: number): number {
  return endOfMatch(TRIVIA, text, offset)
}

/** Where the identifier or keyword that starts at `offset` ends. */
export function endOfWord(text: string, offset: number): number {
  return endOfMatch(WORD, text, offset)
}

/** Spaces in place of everything but the line breaks. */
export function blanked(text: string): string {
  if (!text.includes('\n')) return ' '.repeat(text.length)
  return text.replace(/[^\r\n]+/g, (line) => ' '.repeat(line.length))
}

export function escapeSeparators(text: string): string {
  return text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')
}

/** A string literal that stays on one line. */
export function quote(text: string): string {
  return escapeSeparators(JSON.stringify(text))
}

/** Turns rising offsets into lines and columns, both from 1, reading the text once. */
export class Cursor {
  line = 1
  column = 1
  private lineStart = 0
  private nextBreak: number

  constructor(private readonly text: string) {
    this.nextBreak = text.indexOf('\n')
  }

  moveTo(offset: number): this {
    while (this.nextBreak !== -1 && this.nextBreak < offset) {
      this.line++
      this.lineStart = this.nextBreak + 1
      this.nextBreak = this.text.indexOf('\n', this.lineStart)
    }
    this.column = offset - this.lineStart + 1
    return this
  }
}

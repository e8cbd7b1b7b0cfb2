const MAX_SNIPPET_LENGTH = 160
/** Not U+2028 or U+2029: preparation keeps those from counting as lines. */
const LINE_BREAK = /\r\n|[\n\r]/

/** The program's line at a position, cut down around the column when it is long. */
export function snippetAt(program: string, line: number, column = 1): string | undefined {
  const text = program.split(LINE_BREAK, line)[line - 1]
  if (text === undefined) return undefined
  const trimmed = text.trim()
  if (trimmed.length <= MAX_SNIPPET_LENGTH) return trimmed || undefined
  const start = Math.max(0, Math.min(column - 1 - MAX_SNIPPET_LENGTH / 2, text.length - MAX_SNIPPET_LENGTH))
  const end = start + MAX_SNIPPET_LENGTH
  return `${start > 0 ? '…' : ''}${text.slice(start, end).trim()}${end < text.length ? '…' : ''}`
}

// Finds Markdown code fences. Which of them hold the program is decided in source.ts.
import type { Span } from './edits.js'

/** The span is the code between the fences. */
export interface Block extends Span {
  /** In lower case, and empty when there is none. */
  tag: string
  /** The span with its fences. */
  outer: Span
}

/** A fence that starts a line, or backticks that end one. */
const OPENER = /^[ \t\ufeff]*(`{3,}|~{3,})|(?<!`)(`{3,})(?=\w*[ \t]*$)/gm
const CODE_START =
  /^\s*(?:(?:const|let|var|return|await|async|function|class|enum|import|export|throw|try)\b|(?:console\.|external_)[\w$]+\s*[(<])/m

export function mayHaveFence(text: string): boolean {
  return text.includes('```') || text.includes('~~~')
}

/** Whether some line starts as code does. Prose such as "Note (1)" parses too, so parsing alone cannot tell. */
export function looksLikeCode(text: string): boolean {
  return text.split('\n').some((line) => CODE_START.test(line.trimStart()))
}

function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset)
  return end === -1 ? text.length : end
}

/** Reads what follows an opening fence: a tag, then either attributes or the first line of code. */
function readInfo(text: string, offset: number, fence: string): { tag: string; start: number } {
  const info = text.slice(offset, endOfLine(text, offset))
  if (looksLikeCode(info)) return { tag: '', start: offset }
  const [head = '', tag = ''] = /^[ \t]*([a-z][\w+#-]*)(?!\S)/i.exec(info) ?? []
  const rest = info.slice(head.length)
  const holdsCode = rest.includes(fence) || looksLikeCode(rest)
  return { tag: tag.toLowerCase(), start: offset + (holdsCode ? head : info).length }
}

/** An unclosed block runs to the end of the text, or to the next fence with a tag. */
function findCloser(text: string, start: number, fence: string): Span {
  const closer = new RegExp(`^[ \\t]*${fence.charAt(0)}{${fence.length},}(\\w?)`, 'gm')
  closer.lastIndex = start
  const match = closer.exec(text)
  if (match) return { start: match.index, end: match[1] ? match.index : closer.lastIndex }
  // Failing that, a fence at the end of the last line of code.
  const trailing = text.lastIndexOf(fence)
  const end = trailing + fence.length
  if (trailing >= start && !text.slice(end, endOfLine(text, end)).trim()) return { start: trailing, end }
  return { start: text.length, end: text.length }
}

export function findBlocks(text: string): Block[] {
  const blocks: Block[] = []
  OPENER.lastIndex = 0
  for (let match = OPENER.exec(text); match; match = OPENER.exec(text)) {
    const fence = match[1] ?? match[2] ?? ''
    const { tag, start } = readInfo(text, OPENER.lastIndex, fence)
    const closer = findCloser(text, start, fence)
    blocks.push({ tag, start, end: closer.start, outer: { start: match.index, end: closer.end } })
    OPENER.lastIndex = closer.end
  }
  return blocks
}

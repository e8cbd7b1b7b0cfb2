// Finds the program in the text that a model sent, which may be Markdown, and parses it.
import { Refusal } from './draft.js'
import type { Span } from './edits.js'
import { type Block, findBlocks, looksLikeCode, mayHaveFence } from './fences.js'
import { parseProgram } from './parse.js'
import { blanked, Cursor } from './text.js'
import { alwaysExits, forEachDescendant, type Node, runsInPlace } from './tree.js'

export interface Source {
  /** As long as the text that was given, with spaces in place of everything that is not the program. */
  text: string
  file: Node<'File'>
  warnings: string[]
}

const SCRIPT_TAG = /^(?:[cm]?[jt]sx?|typescript|javascript|ecmascript|node(?:js)?)$/
const INLINE_CODE = /^\s*`[^`]+`\s*$/
/** What is left of a fence that lost its backticks. */
const LONE_TAG = /^\s*(?:typescript|javascript|ts|js)[ \t]*\r?\n(?=\s*[\w/])/i
const ELEMENT = /^(\s*<(code|script|typescript|javascript)(?: [^<>\n]*)?>)[^]*<\/\2>\s*$/

function parseCode(code: string): Source | Refusal {
  const text = code.includes('#!') ? code.replace(/^(\s*)#!/, '$1//') : code
  const file = parseProgram(text)
  return file instanceof Refusal ? file : { text, file, warnings: [] }
}

/** A semicolon, in place of the opening fence, keeps each span from continuing the one before. */
function parseSpans(text: string, spans: Span[]): Source | Refusal {
  let code = ''
  for (const { start, end } of spans) {
    const gap = blanked(text.slice(code.length, start))
    code += (code ? gap.replace(/ (?=[\r\n]*$)/, ';') : gap) + text.slice(start, end)
  }
  return parseCode(code)
}

function isCode(text: string): boolean {
  return looksLikeCode(text) && !(parseProgram(text) instanceof Refusal)
}

/** Backtick fences parse as templates, the first of them empty and used as a tag, which no working program has. */
function hasFenceAsTemplate(program: Node): boolean {
  let found = false
  forEachDescendant(program, (node, parent) => {
    if (node.type !== 'TemplateLiteral' || node.end - node.start > 2) return
    found ||= parent.type === 'TaggedTemplateExpression'
  })
  return found
}

/** Whether a broken program merely quotes a fence, in a comment or a template. */
function isQuoted(text: string, offset: number): boolean {
  const before = text.slice(0, offset)
  const comment = before.lastIndexOf('/*')
  const inComment = comment > before.lastIndexOf('*/') && !before.charAt(comment - 1).trim()
  if (inComment && text.includes('*/', offset)) return true
  const line = before.slice(before.lastIndexOf('\n') + 1)
  return looksLikeCode(before) && (line.includes('//') || before.replace(/\\.|[^`]/gs, '').length % 2 === 1)
}

/** Blocks tagged as scripts; failing those, untagged ones; failing those, the first. */
function chooseBlocks(text: string, blocks: Block[]): Set<Block> {
  const holdsCode = ({ start, end }: Block): boolean => isCode(text.slice(start, end))
  if (blocks.length === 1) return new Set(blocks)
  const scripts = blocks.filter((block) => SCRIPT_TAG.test(block.tag) || (!block.tag && holdsCode(block)))
  if (scripts.length > 0) return new Set(scripts)
  const best = blocks.find(holdsCode) ?? blocks.find((block) => !block.tag) ?? blocks[0]
  return new Set(best && [best])
}

/** The first of the blocks that the program ends before, although they hold something to run. */
function findUnreached(blocks: Span[], { body }: Node<'Program'>): Span | undefined {
  const exit = body.find(alwaysExits)?.end ?? Infinity
  const lastToRun = body.findLast(runsInPlace)?.start ?? -1
  return blocks.find(({ start }) => start >= exit && start <= lastToRun)
}

function parseMarkdown(text: string, found: Block[]): Source | Refusal {
  const blocks = found.filter(({ start, end }) => text.slice(start, end).trim())
  // A closing fence whose opener was never sent.
  if (blocks.length === 0) return parseCode(text.slice(0, found[0]?.outer.start))

  const chosen = chooseBlocks(text, blocks)
  const spans: Span[] = []
  let skipped: Span | undefined
  let done = 0
  const sortUnfencedText = (end: number): void => {
    const between = text.slice(done, end)
    if (isCode(between)) spans.push({ start: done, end })
    else if (looksLikeCode(between)) skipped ??= { start: done, end }
  }
  for (const block of blocks) {
    sortUnfencedText(block.outer.start)
    if (chosen.has(block)) spans.push(block)
    else skipped ??= block
    done = block.outer.end
  }
  sortUnfencedText(text.length)

  const source = parseSpans(text, spans)
  if (source instanceof Refusal) return source
  const warn = (span: Span | undefined, reason: string): void => {
    if (!span) return
    const { line } = new Cursor(text).moveTo(span.end - text.slice(span.start, span.end).trimStart().length)
    source.warnings.push(
      `The text from line ${line} was not run: ${reason}. Send one program and nothing else.`,
    )
  }
  warn(skipped, 'it is not in a TypeScript code block')
  warn(findUnreached(spans, source.file.program), 'the program ends before it')
  return source
}

/** Blanks `<code>…</code>` around the text, or a language's name above it. */
function withoutLabel(text: string): string {
  const head = ELEMENT.exec(text)?.[1]
  if (head) return blanked(head) + text.slice(head.length, text.lastIndexOf('</'))
  return text.replace(LONE_TAG, blanked)
}

export function readSource(given: string): Source | Refusal {
  const text = withoutLabel(given)
  if (INLINE_CODE.test(text)) {
    const span = { start: text.indexOf('`') + 1, end: text.lastIndexOf('`') }
    if (isCode(text.slice(span.start, span.end))) return parseSpans(text, [span])
  }
  const blocks = mayHaveFence(text) ? findBlocks(text) : []
  const first = blocks[0]
  if (!first) return parseCode(text)

  if (text.slice(0, first.outer.start).trim()) {
    const whole = parseCode(text)
    if (
      whole instanceof Refusal ? isQuoted(text, first.outer.start) : !hasFenceAsTemplate(whole.file.program)
    ) {
      return whole
    }
  }
  const source = parseMarkdown(text, blocks)
  if (!(source instanceof Refusal)) return source

  // What seemed to close the block may be a line of a comment or a template inside it.
  const lastFence = Math.max(text.lastIndexOf('```'), text.lastIndexOf('~~~'))
  if (lastFence < first.outer.end) return source
  const end = text.lastIndexOf('\n', lastFence)
  const widest = parseSpans(text, [{ start: first.start, end }])
  return widest instanceof Refusal || hasFenceAsTemplate(widest.file.program) ? source : widest
}

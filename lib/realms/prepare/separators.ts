// U+2028 and U+2029 end a line for V8, but not for QuickJS, an editor or a model. They are taken out of the code, so
// that every engine counts lines as the reader does. They stay only where an escape would change a value.
import type { Draft } from './draft.js'
import type { Span } from './edits.js'
import { blanked, escapeSeparators } from './text.js'
import { forEachDescendant, type Node } from './tree.js'

const ENDS_AT_LINE_BREAK =
  /^(?:(?:Expression|Return|Throw|Break|Continue|Debugger)Statement|VariableDeclaration|Class(?:Private)?Property)$/

function escapeLiteral({ text, edits }: Draft, { start, end }: Span): void {
  for (const { 0: match, index } of text.slice(start, end).matchAll(/\\[^]|[\u2028\u2029]/g)) {
    // After a backslash, a separator continues the line and is no part of the value.
    if (match.length === 1) edits.replace(start + index, start + index + 1, escapeSeparators(match))
  }
}

/** Returns the text to which the edits are to be applied. */
export function removeSeparators(draft: Draft, file: Node<'File'>): string {
  const { text, edits } = draft
  if (!text.includes('\u2028') && !text.includes('\u2029')) return text

  const literals: Span[] = []
  const keep = (literal: Span, isRaw = false): void => {
    literals.push(literal)
    if (!isRaw) escapeLiteral(draft, literal)
  }
  for (const directive of file.program.directives) keep(directive.value)
  forEachDescendant(file.program, (node, parent) => {
    if (node.type === 'StringLiteral') keep(node)
    else if (node.type === 'TemplateLiteral') {
      for (const part of node.quasis) keep(part, parent.type === 'TaggedTemplateExpression')
    } else if ('key' in node && node.key.type === 'StringLiteral' && !('computed' in node && node.computed))
      keep(node.key)
    const inLoopHead = parent.type.startsWith('For') && 'body' in parent && parent.body !== node
    if (ENDS_AT_LINE_BREAK.test(node.type) && !inLoopHead && text[node.end - 1] !== ';')
      edits.append(node.end, ';')
  })

  const comments = new Set((file.comments ?? []) as Span[])
  let output = ''
  const withSpaces = (end?: number): string => text.slice(output.length, end).replace(/[\u2028\u2029]/g, ' ')
  for (const span of [...literals, ...comments].sort((a, b) => a.start - b.start)) {
    const content = text.slice(span.start, span.end)
    output += withSpaces(span.start) + (comments.has(span) ? blanked(content) : content)
  }
  return output + withSpaces()
}

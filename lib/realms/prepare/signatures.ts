// The TypeScript in function signatures and bindings.
import type { Draft } from './draft.js'
import { endOfWord, nextToken } from './text.js'
import type { FunctionNode, Node } from './tree.js'

export type Binding = Node<'Identifier' | 'ObjectPattern' | 'ArrayPattern' | 'RestElement'>

/** Erases `?` and `: T`. */
export function eraseAnnotation({ text, edits }: Draft, node: Binding): void {
  const { typeAnnotation } = node
  if (node.optional) {
    const isName = node.type === 'Identifier'
    edits.blank(
      isName ? endOfWord(text, node.start) : text.lastIndexOf('?', typeAnnotation?.start ?? node.end),
      node.end,
    )
  } else if (typeAnnotation) edits.blank(typeAnnotation.start, typeAnnotation.end)
}

/** Where the comma or parenthesis after a parameter ends, if it is a comma. */
function skipComma(text: string, offset: number): number {
  const next = nextToken(text, offset)
  return text[next] === ',' ? next + 1 : offset
}

/**
 * Erases type parameters, a `this` parameter and the return type. An arrow allows no line break after `async` (or
 * `return`) nor before `=>`, so its parentheses move outwards over types that span lines.
 */
export function eraseSignature({ text, edits }: Draft, node: FunctionNode): void {
  const { typeParameters, returnType, params } = node
  const isArrow = node.type === 'ArrowFunctionExpression'
  if (typeParameters) {
    if (isArrow) edits.replace(typeParameters.start, nextToken(text, typeParameters.end) + 1, '(')
    else edits.blank(typeParameters.start, typeParameters.end)
  }
  const first = params[0]
  if (first?.type === 'Identifier' && first.name === 'this')
    edits.blank(first.start, skipComma(text, first.end))
  if (!returnType) return
  if (!isArrow) return edits.blank(returnType.start, returnType.end)

  const head = typeParameters?.end ?? (node.async ? node.start + 'async'.length : node.start)
  const last = params.at(-1)
  const closer = nextToken(text, last ? skipComma(text, last.end) : nextToken(text, head) + 1)
  const arrow = nextToken(text, returnType.end)
  edits.blank(closer, arrow)
  edits.replace(arrow, arrow + 2, ')=>')
}

// QuickJS records no position for `const { a } = b`, and blames whatever came before it, lines earlier. It does
// record one for an expression statement, so an empty one goes in front.
import type { Draft } from './draft.js'
import { forEachDescendant, type Node } from './tree.js'

const STATEMENT_LISTS = ['Program', 'BlockStatement', 'StaticBlock', 'SwitchCase']

export function markPatterns({ edits }: Draft, program: Node<'Program'>): void {
  forEachDescendant(program, (node, parent) => {
    if (node.type !== 'VariableDeclaration' || node.declare || !STATEMENT_LISTS.includes(parent.type)) return
    if (node.declarations.some(({ id }) => id.type !== 'Identifier')) edits.wrap(node, '0;', '')
  })
}

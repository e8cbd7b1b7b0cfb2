// Two common mistakes that QuickJS would report on the wrong line. The marks change nothing that a program does.
import type { Draft } from './draft.js'
import { forEachDescendant, type Node } from './tree.js'

const STATEMENT_LISTS = ['Program', 'BlockStatement', 'StaticBlock', 'SwitchCase']

function assignedName(node: Node): string | undefined {
  if (node.type !== 'AssignmentExpression' && node.type !== 'UpdateExpression') return undefined
  const target = node.type === 'AssignmentExpression' ? node.left : node.argument
  return target.type === 'Identifier' ? target.name : undefined
}

export function markForQuickJs({ edits }: Draft, program: Node<'Program'>): void {
  const constants = new Set<string>()
  const assignments: [name: string, node: Node][] = []
  forEachDescendant(program, (node, parent) => {
    const name = parent.type === 'ExpressionStatement' && assignedName(node)
    if (name) assignments.push([name, node])
    if (node.type !== 'VariableDeclaration' || node.declare) return
    for (const { id } of node.declarations) {
      if (node.kind === 'const' && id.type === 'Identifier') constants.add(id.name)
    }
    // `const { a } = b` has no position of its own, and would get that of whatever came before it.
    const destructures = node.declarations.some(({ id }) => id.type !== 'Identifier')
    if (destructures && STATEMENT_LISTS.includes(parent.type)) edits.wrap(node, '0;', '')
  })
  // Assigning to a constant makes the rest of the block dead code, and gets the position of its end. A branch
  // that the compiler cannot rule out keeps the rest alive.
  for (const [name, node] of assignments) if (constants.has(name)) edits.wrap(node, '!{}?0:', '')
}

// `if (require.main === module)` and its kin ask whether the file is the one being run. A program always is.
import type { Draft } from './draft.js'
import { bare, dottedName, type Node } from './tree.js'

function isImportMeta(node: Node, property: string): boolean {
  if (node.type !== 'MemberExpression' || node.object.type !== 'MetaProperty') return false
  return !node.computed && dottedName(node.property) === property
}

function asksIfMain(test: Node, text: string): boolean {
  const node = bare(test)
  if (node.type === 'LogicalExpression') {
    // As in `typeof require !== 'undefined' && require.main === module`.
    const left = bare(node.left)
    const probe = left.type === 'BinaryExpression' ? left.left : left
    const isProbe = probe.type === 'UnaryExpression' && probe.operator === 'typeof'
    return node.operator === '&&' && isProbe && asksIfMain(node.right, text)
  }
  if (node.type !== 'BinaryExpression') return isImportMeta(node, 'main')
  if (node.operator !== '===' && node.operator !== '==') return false
  const sides = [bare(node.left), bare(node.right)]
  if (sides.map(dottedName).sort().join() === 'module,require.main') return true
  return (
    sides.some((side) => isImportMeta(side, 'url')) &&
    text.slice(node.start, node.end).includes('process.argv')
  )
}

export function passEntryGuards({ text, edits }: Draft, statements: Node[]): void {
  for (const statement of statements) {
    if (statement.type !== 'IfStatement' || !asksIfMain(statement.test, text)) continue
    const { start, end } = statement.test
    edits.replace(start, end, 'true')
    statement.test = { type: 'BooleanLiteral', value: true, start, end } as Node<'BooleanLiteral'>
  }
}

// Has the `catch` clauses that run in a loop show the guest what they catch. Such a clause is mostly there for a
// tool's failure, and hides the program's own mistakes as well.
import type { Draft } from './draft.js'
import { Cursor } from './text.js'
import { dottedName, type Node } from './tree.js'

/** Whether the statement does nothing for the item that failed. */
function dropsItem(node: Node): boolean {
  if (node.type === 'ReturnStatement')
    return !node.argument || node.argument.type === 'NullLiteral' || dottedName(node.argument) === 'undefined'
  if (node.type !== 'ExpressionStatement') return /^(?:Continue|Break|Empty)Statement$/.test(node.type)
  return (
    node.expression.type === 'CallExpression' && dottedName(node.expression.callee).startsWith('console.')
  )
}

/** Returns the name of the global that the clauses call, which lib/realms/guest/modules/caught.ts defines. */
export function watchCatches(
  { text, edits, wrapper }: Draft,
  clauses: Iterable<Node<'CatchClause'>>,
): string {
  const hook = wrapper.unique('caught')
  const cursor = new Cursor(text)
  for (const { start, param, body } of [...clauses].sort((a, b) => a.start - b.start)) {
    const error = param ? dottedName(param) : wrapper.unique('error')
    if (error === '' || body.body.at(-1)?.type === 'ThrowStatement') continue
    if (!param) edits.append(start + 'catch'.length, `(${error})`)
    const call = `${hook}(${error},${cursor.moveTo(start).line},${body.body.every(dropsItem)})`
    // The function's source may be sent to a tool, and run where there is no such global.
    edits.append(body.start + 1, `typeof ${hook}=="function"&&${call};`)
  }
  return hook
}

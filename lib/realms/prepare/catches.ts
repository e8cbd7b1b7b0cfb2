// Has `catch` clauses show the guest what they catch, if they run in a loop or never look at the error. Such a clause
// is mostly there for a tool's failure, and hides the program's own mistakes as well.
import type { Handling } from './contract.js'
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

function handlingOf(statements: Node[], isInLoop: boolean): Handling {
  const [first] = statements
  const answer = first?.type === 'ReturnStatement' ? first.argument : undefined
  if (answer?.type === 'BooleanLiteral') return 'denies'
  return isInLoop && statements.every(dropsItem) ? 'drops' : 'handles'
}

/** The clauses are mapped to whether they run in a loop. Returns the name of the global that the clauses call, which lib/realms/guest/modules/caught.ts defines. */
export function watchCatches(
  { text, edits, wrapper }: Draft,
  clauses: Map<Node<'CatchClause'>, boolean>,
): string {
  const hook = wrapper.unique('caught')
  const cursor = new Cursor(text)
  for (const [{ start, param, body }, isInLoop] of [...clauses].sort(([a], [b]) => a.start - b.start)) {
    const error = param ? dottedName(param) : wrapper.unique('error')
    if (error === '' || body.body.at(-1)?.type === 'ThrowStatement') continue
    if (!param) edits.append(start + 'catch'.length, `(${error})`)
    const call = `${hook}(${error},${cursor.moveTo(start).line},"${handlingOf(body.body, isInLoop)}")`
    // The function's source may be sent to a tool, and run where there is no such global.
    edits.append(body.start + 1, `typeof ${hook}=="function"&&${call};`)
  }
  return hook
}

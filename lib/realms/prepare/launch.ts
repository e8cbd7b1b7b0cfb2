// A statement that starts one of the program's own functions: `main()`, `void main().catch(…)`, `(async () => {…})()`.
import type { Draft } from './draft.js'
import type { Functions } from './functions.js'
import { bare, dottedName, forEachDescendant, isFunctionExpression, methodName, type Node } from './tree.js'

export interface Launch {
  /** Empty for a function that is written in place. */
  name: string
  call: Node
  /** The call with its `then`, `catch` and `finally`. */
  chain: Node
  handlers: Node[]
  voidOperator: Node | undefined
}

export function findLaunch(statement: Node, functions: Functions): Launch | undefined {
  if (statement.type !== 'ExpressionStatement') return undefined
  let chain = bare(statement.expression)
  const voidOperator = chain.type === 'UnaryExpression' && chain.operator === 'void' ? chain : undefined
  if (voidOperator) chain = bare(voidOperator.argument)
  if (chain.type === 'AwaitExpression') chain = bare(chain.argument)

  const handlers: Node[] = []
  let call = chain
  while (call.type === 'CallExpression' && call.callee.type === 'MemberExpression') {
    if (!/^(?:then|catch|finally)$/.test(methodName(call.callee))) return undefined
    handlers.push(...call.arguments)
    call = bare(call.callee.object)
  }
  if (call.type !== 'CallExpression') return undefined
  const callee = bare(call.callee)
  const name = dottedName(callee)
  return functions.has(name) || isFunctionExpression(callee)
    ? { name, call, chain, handlers, voidOperator }
    : undefined
}

/** The customary `process.exit(1)` in a handler would replace the real outcome with an error about `process`. */
function disarmExits({ edits, wrapper }: Draft, handlers: Node[]): void {
  for (const handler of handlers) {
    forEachDescendant(handler, (node) => {
      if (node.type !== 'MemberExpression' || !/^process\.exit(?:Code)?$/.test(dottedName(node))) return
      edits.replace(node.object.start, node.object.end, wrapper.helper('process'))
    })
  }
}

/**
 * Handlers such as `console.log` and `console.error` give no value, and would turn both a result and a failure into
 * an empty success. So the call's own promise is kept in the helper `call`, to decide in that case.
 */
function keepCall(draft: Draft, { call, handlers }: Launch): void {
  draft.edits.wrap(call, `(${draft.wrapper.helper('call')}=`, ')')
  disarmExits(draft, handlers)
}

/** Makes the statement's expression give the outcome of the launch. */
export function yieldOutcome(draft: Draft, launch: Launch): void {
  const { edits, wrapper } = draft
  const { chain, call, voidOperator } = launch
  if (voidOperator) {
    edits.wrap(voidOperator, '(', ')')
    edits.blank(voidOperator.start, voidOperator.start + 'void'.length)
  }
  if (chain === call) return
  edits.wrap(chain, ` ${wrapper.helper('firstDefined')}(`, `,${wrapper.helper('call')})`)
  keepCall(draft, launch)
}

/** Leaves the statement's effect as it is, and returns an expression that gives the launch's outcome later. */
export function rememberOutcome(draft: Draft, statement: Node, launch: Launch): string {
  const { edits, wrapper } = draft
  const chain = wrapper.helper('chain')
  edits.wrap(statement, ';', '')
  edits.wrap(launch.chain, `(${chain}=`, ')')
  if (launch.chain === launch.call) return chain
  keepCall(draft, launch)
  return `${wrapper.helper('firstDefined')}(${chain},${wrapper.helper('call')})`
}

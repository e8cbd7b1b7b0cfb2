// Decides what a program's result is when it does not simply `return` one.
import { type DefaultExport, takeExports } from './default-export.js'
import { type Draft, Refusal } from './draft.js'
import { passEntryGuards } from './entry-guard.js'
import { looksLikeCode } from './fences.js'
import { findFunctions, type Functions, Usage } from './functions.js'
import { findLaunch, rememberOutcome, yieldOutcome } from './launch.js'
import { declaredNames, forEachFreeName } from './scope.js'
import {
  alwaysExits,
  bare,
  dottedName,
  isFunctionExpression,
  methodName,
  nameOf,
  type Node,
  runsInPlace,
  unexported,
} from './tree.js'

/** Whether an expression is written for its effect, so that its value (a length, a timer) would only mislead. */
function isForEffect(node: Node): boolean {
  switch (node.type) {
    case 'UpdateExpression':
      return true
    case 'UnaryExpression':
      return node.operator === 'delete' || node.operator === 'void'
    case 'AssignmentExpression':
      return node.left.type !== 'Identifier'
    case 'LogicalExpression':
      return node.operator === '&&' && isForEffect(bare(node.right))
    case 'CallExpression':
    case 'OptionalCallExpression':
      return (
        /^(?:forEach|push|unshift)$/.test(methodName(node.callee)) ||
        /^(?:console\.\w+|set(?:Timeout|Interval|Immediate)|queueMicrotask)$/.test(dottedName(node.callee))
      )
    default:
      return false
  }
}

/** The expression statements with which `node` can end, through blocks, `if`, `switch` and `try`. */
function endings(node: Node | null | undefined): Node<'ExpressionStatement'>[] {
  switch (node?.type) {
    case 'ExpressionStatement':
      return [node]
    case 'BlockStatement':
      return endings(node.body.findLast(runsInPlace))
    case 'IfStatement':
      return endings(node.consequent).concat(endings(node.alternate))
    case 'TryStatement':
      return endings(node.block).concat(endings(node.handler?.body))
    case 'SwitchStatement':
      return node.cases.flatMap((branch, index) => {
        const [only] = branch.consequent
        const isBlock = branch.consequent.length === 1 && only?.type === 'BlockStatement'
        const statements: Node[] = isBlock ? only.body : branch.consequent
        const last = statements.at(-1)
        if (last?.type === 'BreakStatement' && !last.label) return endings(statements.at(-2))
        return index === node.cases.length - 1 ? endings(last) : []
      })
    default:
      return []
  }
}

/** Returns the last expression. `fallback` stands in where that is undefined. Says whether there was one. */
function returnEndings(
  draft: Draft,
  last: Node | undefined,
  functions: Functions,
  fallback?: string,
): boolean {
  const { edits, wrapper } = draft
  let found = false
  for (const statement of endings(last)) {
    const launch = findLaunch(statement, functions)
    if (!launch && isForEffect(bare(statement.expression))) continue
    found = true
    edits.wrap(statement, 'return ', '')
    if (fallback) edits.wrap(statement.expression, `${wrapper.helper('firstDefined')}((`, `),${fallback})`)
    if (launch) yieldOutcome(draft, launch)
  }
  return found
}

function isOptional(parameter: Node): boolean {
  if (parameter.type === 'AssignmentPattern' || parameter.type === 'RestElement') return true
  return 'optional' in parameter && parameter.optional === true
}

/** A function that is not called `main` is the program only if the rest just sets things up for it. */
function isWholeProgram(name: string, functions: Functions, statements: Node[]): boolean {
  const entry = functions.get(name)
  if (!entry || entry.generator) return false
  if (!entry.params.every(isOptional)) return false
  return statements.every((statement) => {
    const node = unexported(statement)
    if (node.type !== 'VariableDeclaration') return node.type.endsWith('Declaration') || !runsInPlace(node)
    return node.start < entry.start || node.declarations.every((it) => it.init?.type !== 'AwaitExpression')
  })
}

/** The expression that runs what the program declares or exports and never starts itself. */
function findEntry(
  { wrapper }: Draft,
  statements: Node[],
  functions: Functions,
  usage: Usage,
  exported: DefaultExport | undefined,
): string | undefined {
  if (exported) {
    const { name = wrapper.helper('exported') } = exported
    if (functions.has(name)) return usage.reached.has(name) ? undefined : `${name}()`
    return usage.called.has(name) ? undefined : `${wrapper.helper('callIfFunction')}(${name})`
  }
  const [first, second] = usage.unused()
  const only = first !== undefined && second === undefined && isWholeProgram(first, functions, statements)
  if (!functions.has('main')) return only ? `${first}()` : undefined
  if (usage.reached.has('main')) return undefined
  return only && usage.mentions(first, 'main') ? `${first}()` : 'main()'
}

/** The outcome of `main` or its like, when the program starts it and then goes on. */
function rememberEarlierLaunch(
  draft: Draft,
  earlier: Node[],
  functions: Functions,
  main: string,
  endsInValue: boolean,
): string | undefined {
  const launches = earlier.flatMap((statement) => {
    const launch = findLaunch(statement, functions)
    return launch ? [{ statement, launch }] : []
  })
  const mains = launches.filter(({ launch }) => launch.name === main || launch.name === '')
  const mayBeAny = mains.length === 0 && (functions.size === 1 || !endsInValue)
  const [only, another] = mayBeAny ? launches : mains
  return only && !another ? rememberOutcome(draft, only.statement, only.launch) : undefined
}

/** `result` in a closing `const result = await main()`. */
function variableHoldingMain(last: Node | undefined, functions: Functions, main: string): string | undefined {
  const declaration = last && unexported(last)
  if (declaration?.type !== 'VariableDeclaration') return undefined
  const { id, init } = declaration.declarations.at(-1) ?? {}
  if (id?.type !== 'Identifier' || !init) return undefined
  const value = bare(init)
  const call = value.type === 'AwaitExpression' ? bare(value.argument) : value
  if (call.type !== 'CallExpression') return undefined
  const callee = bare(call.callee)
  const isMain = isFunctionExpression(callee) || (dottedName(callee) === main && functions.has(main))
  return isMain ? id.name : undefined
}

/** Other systems hand the tools to the entry function. */
function warnOfParameters({ warnings }: Draft, entry: Node | undefined): void {
  if (!entry || !(isFunctionExpression(entry) || entry.type === 'FunctionDeclaration')) return
  const names = entry.params.filter((parameter) => !isOptional(parameter)).flatMap(declaredNames)
  if (names.length === 0) return
  let isUsed = false
  forEachFreeName(entry.body, ({ name }) => void (isUsed ||= names.includes(name)))
  if (!isUsed) return
  warnings.push(
    "The program's function was called without arguments. Remove its parameters: tools are global functions named external_<id>.",
  )
}

function warnUncalled({ warnings }: Draft, names: string[]): void {
  if (names.length === 0) return
  const list = names.slice(0, 5).map((name) => `\`${name.slice(0, 80)}\``)
  warnings.push(`Declared but never called, so not run: ${list.join(', ')}. Call it, and return its result.`)
}

/** A program that is one string parses as a directive. */
function returnLoneString({ edits }: Draft, directive: Node<'Directive'> | undefined): void {
  if (!directive || directive.value.value === 'use strict') return
  if (looksLikeCode(directive.value.value)) {
    throw new Refusal(
      'The program is one quoted string. Send the code itself, without the quotes.',
      directive.start,
    )
  }
  edits.wrap(directive, 'return ', '')
}

/** The tool's whole input, `{ "code": "…" }`, sent as the code. It would come back as a result, with nothing run. */
function refuseToolInput([only, another]: Node[]): void {
  if (another || only?.type !== 'ExpressionStatement' || only.expression.type !== 'ObjectExpression') return
  const [field] = only.expression.properties
  if (field?.type !== 'ObjectProperty') return
  const { key, value } = field
  const isText = value.type === 'StringLiteral' || value.type === 'TemplateLiteral'
  if (isText && (key.type === 'Identifier' || key.type === 'StringLiteral') && nameOf(key) === 'code')
    throw new Refusal('The program is an object with a `code` field. Send the code itself.', only.start)
}

export function arrangeResult(draft: Draft, program: Node<'Program'>): void {
  const { wrapper } = draft
  const body: Node[] = program.body
  if (body.length === 0) return returnLoneString(draft, program.directives.at(-1))

  refuseToolInput(body)
  passEntryGuards(draft, body)
  const functions = findFunctions(body)
  let declared: Set<string> | undefined
  const { main, spent } = takeExports(draft, body, body.findLast(runsInPlace), {
    isFunction: (name) => functions.has(name),
    isDeclared: (name) =>
      (declared ??= new Set(body.flatMap((it) => declaredNames(unexported(it))))).has(name),
  })
  if (spent.size > 0) program.body = program.body.filter((statement) => !spent.has(statement))
  const statements: Node[] = program.body
  const exits = statements.some(alwaysExits)
  if (exits && !main && !functions.has('main')) return

  const usage = main || functions.size > 0 ? new Usage(statements) : undefined
  const entry = usage && findEntry(draft, statements, functions, usage, main)
  if (exits) {
    if (entry) warnUncalled(draft, [main ? (main.name ?? 'export default') : 'main'])
  } else if (entry) {
    wrapper.result = entry
    warnOfParameters(draft, main?.value ?? functions.get(main?.name ?? 'main'))
  } else {
    const last = statements.findLast(runsInPlace)
    const earlier = statements.filter((statement) => statement !== last)
    const endsInMain = last && findLaunch(last, functions) && functions.size < 2
    const endsInValue = endings(last).some(
      (statement) => findLaunch(statement, functions) || !isForEffect(bare(statement.expression)),
    )
    wrapper.result = endsInMain
      ? undefined
      : rememberEarlierLaunch(draft, earlier, functions, main?.name ?? 'main', endsInValue)
    wrapper.result ??= variableHoldingMain(last, functions, main?.name ?? 'main')
    const returns = returnEndings(draft, last, functions, wrapper.result)
    if (usage && !returns && !wrapper.result) warnUncalled(draft, usage.unused())
  }
}

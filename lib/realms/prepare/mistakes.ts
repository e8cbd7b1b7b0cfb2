// Mistakes that give a wrong answer without an error, and that nothing can notice at run time.
import type { Draft } from './draft.js'
import { declaredNames, forEachFreeName } from './scope.js'
import { Cursor } from './text.js'
import {
  bare,
  dottedName,
  forEachChild,
  forEachDescendant,
  isFunctionExpression,
  methodName,
  type Node,
} from './tree.js'

const MAX_WARNINGS = 5
/** They do not await what their callback returns. */
const CALLBACK_METHODS = new Set(
  'forEach filter find findIndex findLast findLastIndex some every sort toSorted'.split(' '),
)
const READING_METHODS = new Set(['keys', 'values', 'entries', 'stringify'])
const MUTATING_METHOD = /^(?:push|unshift|splice|set|add|delete)$/
/** A value in these is only handed on, and a result is not read until all calls have ended. */
const HOLDER = /^(?:ReturnStatement|ExpressionStatement|ObjectProperty|ArrayExpression)$/

type Call = Node<'CallExpression' | 'OptionalCallExpression'>

const isAsyncFunction = (node: Node): boolean =>
  (isFunctionExpression(node) || node.type === 'FunctionDeclaration') && !!node.async && !node.generator

/** `a` for `a.b[c]`. */
function rootOf(node: Node): Node {
  const inner = bare(node)
  return inner.type === 'MemberExpression' ? rootOf(inner.object) : inner
}

/** The values inside nested object and array literals. */
function leavesOf(node: Node | null): Node[] {
  const value = node && bare(node)
  if (value?.type === 'ObjectExpression') return value.properties.flatMap(leavesOf)
  if (value?.type === 'ObjectProperty') return leavesOf(value.value)
  if (value?.type === 'ArrayExpression') return value.elements.flatMap(leavesOf)
  return value ? [value] : []
}

/** What each name stands for. A name that is bound or assigned twice anywhere maps to undefined. */
function findBindings(program: Node): Map<string, Node | undefined> {
  const bindings = new Map<string, Node | undefined>()
  const bind = (target: Node | null | undefined, value?: Node | null): void => {
    for (const name of declaredNames(target))
      bindings.set(
        name,
        bindings.has(name) || target?.type !== 'Identifier' ? undefined : (value ?? undefined),
      )
  }
  forEachDescendant(program, (node) => {
    if (node.type === 'VariableDeclarator') bind(node.id, node.init && bare(node.init))
    else if (node.type === 'FunctionDeclaration') bind(node.id, node)
    else if (node.type === 'AssignmentExpression') bind(node.left)
    else if (node.type === 'CatchClause') bind(node.param)
    if ('params' in node) for (const parameter of node.params) bind(parameter as Node)
  })
  return bindings
}

function hasOwnAwait(node: Node): boolean {
  let found = node.type === 'AwaitExpression'
  if (!('params' in node)) forEachChild(node, (child) => void (found ||= hasOwnAwait(child)))
  return found
}

/** The outer variables that a function changes, each with whether it is assigned as a whole. */
function findWrites(callback: Node): Map<string, boolean> {
  const outer = new Set<Node>()
  forEachFreeName(callback, (name) => outer.add(name))
  const writes = new Map<string, boolean>()
  forEachDescendant(callback, (node) => {
    let target: Node | undefined
    if (node.type === 'AssignmentExpression') target = node.left
    else if (node.type === 'UpdateExpression') target = node.argument
    else if (node.type === 'CallExpression' && MUTATING_METHOD.test(methodName(node.callee)))
      target = node.callee
    const root = target && rootOf(target)
    if (root?.type === 'Identifier' && outer.has(root))
      writes.set(root.name, root === target || !!writes.get(root.name))
  })
  return writes
}

/** The walk that erases types shows this the few places that matter, so most programs need no walk of its own. */
export class Mistakes {
  /** Names that some declaration gives an async function, or the value of a call or a `new` that is not awaited. */
  private readonly asyncNames = new Set<string>()
  private readonly callValues = new Map<string, Node>()
  private readonly callbacks: Call[] = []
  private readonly values: [value: Node, use: string][] = []
  private readonly readAsObjects: [value: Node, reader: string][] = []
  private readonly found: [offset: number, text: string][] = []
  private bindings: Map<string, Node | undefined> | undefined

  constructor(private readonly program: Node<'Program'>) {}

  declaration(id: Node | null | undefined, value: Node | null | undefined): void {
    if (id?.type !== 'Identifier' || !value) return
    const inner = bare(value)
    if (isAsyncFunction(inner)) this.asyncNames.add(id.name)
    else if (inner.type === 'CallExpression' || inner.type === 'NewExpression')
      this.callValues.set(id.name, inner)
  }

  call(node: Call): void {
    const method = methodName(node.callee)
    const first = node.arguments[0]
    if (!first || !method) return
    if (CALLBACK_METHODS.has(method)) return void this.callbacks.push(node)
    if (!READING_METHODS.has(method)) return
    const name = dottedName(node.callee)
    if (/^Object\.(?:keys|values|entries)$/.test(name)) {
      this.values.push([bare(first), 'lists the fields of a Promise, which has none'])
      this.readAsObjects.push([bare(first), name])
    } else if (name === 'JSON.stringify' && (node.arguments[1]?.type ?? 'NullLiteral') === 'NullLiteral') {
      for (const value of leavesOf(first)) this.readAsObjects.push([value, name])
    }
  }

  condition(test: Node): void {
    const node = bare(test)
    if (node.type === 'LogicalExpression') {
      this.condition(node.left)
      this.condition(node.right)
    } else if (node.type === 'CallExpression' || node.type === 'Identifier')
      this.values.push([node, 'tests a Promise, which always counts as true'])
  }

  /** Neighbours in a block. */
  sequence(statement: Node | undefined, next: Node): void {
    if (statement?.type !== 'ReturnStatement' || statement.end - statement.start !== 'return'.length) return
    if (next.type === 'ExpressionStatement' || next.type === 'BlockStatement')
      this.found.push([
        statement.start,
        'returns nothing: the value must start on the same line as `return`.',
      ])
  }

  report({ text, warnings }: Draft): void {
    for (const call of this.callbacks) if (this.found.length < MAX_WARNINGS) this.checkCallback(call)
    for (const [value, use] of this.values) {
      if (this.isPromise(value))
        this.found.push([value.start, `${use}: add the missing \`await\` to get its value first.`])
    }
    for (const [value, reader] of this.readAsObjects) {
      const kind = this.collectionOf(value)
      if (!kind) continue
      const remedy = kind === 'Map' ? 'Object.fromEntries(map)' : '[...set]'
      this.found.push([
        value.start,
        `gives a ${kind} to \`${reader}\`, which sees it as empty. Use ${remedy}.`,
      ])
    }
    if (this.found.length === 0) return
    const cursor = new Cursor(text)
    for (const [offset, what] of this.found.sort((a, b) => a[0] - b[0]).slice(0, MAX_WARNINGS))
      warnings.push(`Line ${cursor.moveTo(offset).line} ${what}`)
  }

  private boundTo(name: string): Node | undefined {
    return (this.bindings ??= findBindings(this.program)).get(name)
  }

  private asyncFunctionOf(node: Node): Node | undefined {
    const value =
      node.type === 'Identifier' && this.asyncNames.has(node.name) ? this.boundTo(node.name) : node
    return value && isAsyncFunction(value) ? value : undefined
  }

  private collectionOf(node: Node): string | undefined {
    const value = node.type === 'Identifier' ? this.callValues.get(node.name) : node
    const kind = value?.type === 'NewExpression' ? dottedName(value.callee) : ''
    if ((kind !== 'Map' && kind !== 'Set') || this.boundTo(kind)) return undefined
    return node.type !== 'Identifier' || this.boundTo(node.name) === value ? kind : undefined
  }

  private isPromise(node: Node): boolean {
    if (node.type === 'Identifier') {
      const value = this.callValues.get(node.name)
      return value !== undefined && this.isPromise(value) && this.boundTo(node.name) === value
    }
    if (node.type !== 'CallExpression') return false
    const name = dottedName(node.callee)
    if (/^Promise\.(?:all|allSettled|any|race)$/.test(name)) return true
    if (/^external_[\w$]+$/.test(name)) return this.boundTo(name) === undefined
    return this.asyncFunctionOf(bare(node.callee)) !== undefined
  }

  private checkCallback(call: Call): void {
    const callback = this.asyncFunctionOf(bare(call.arguments[0] as Node))
    if (!callback) return
    const method = methodName(call.callee)
    const subject = `passes an async callback, but \`${method}\` does not await it`
    if (method !== 'forEach') {
      const effect = /sort/i.test(method) ? 'nothing is sorted' : 'every item passes'
      this.found.push([call.callee.end, `${subject}, so ${effect}. Await the values with Promise.all first.`])
      return
    }
    const name = this.findEarlyRead(call, callback)?.slice(0, 80)
    if (name === undefined) return
    this.found.push([
      call.callee.end,
      `${subject}, so \`${name}\` may be read before it is complete. Use a for...of loop, or await Promise.all(items.map(...)).`,
    ])
  }

  /** A variable that the callback changes after it has waited, and that the code after the call reads. */
  private findEarlyRead(call: Call, callback: Node): string | undefined {
    if (!('body' in callback) || !hasOwnAwait(callback.body as Node)) return undefined
    const writes = findWrites(callback)
    let early: string | undefined
    if (writes.size === 0) return undefined
    forEachDescendant(this.program, (node, parent) => {
      if (node.type !== 'Identifier' || node.start < call.end || !writes.has(node.name)) return
      if (node.start >= callback.start && node.end <= callback.end) return
      if (writes.get(node.name) || !HOLDER.test(parent.type)) early ??= node.name
    })
    return early
  }
}

// Which values a program only tests or logs, and so cannot send to a tool.
import { bare, dottedName, forEachDescendant, methodName, type Node } from './tree.js'

/** Methods that look for their first argument. */
const SEARCHES =
  /^(?:includes|has|startsWith|endsWith|(?:lastI|i)ndexOf|replace(?:All)?|split|match(?:All)?|search)$/
/** A value that passes through more expressions and variables than this may get anywhere. */
const MAX_HOPS = 32

export class TestedValues {
  /** Every node of the program. */
  readonly nodes: Node[] = []
  private readonly parents = new Map<Node, Node>()
  private readonly variables = new Map<string, Node[]>()
  private readonly testedVariables = new Map<string, boolean>()

  constructor(program: Node<'Program'>) {
    forEachDescendant(program, (node, parent) => {
      this.nodes.push(node)
      this.parents.set(node, parent)
      if (node.type !== 'Identifier' || (parent.type === 'VariableDeclarator' && parent.id === node)) return
      if (this.variables.get(node.name)?.push(node) === undefined) this.variables.set(node.name, [node])
    })
  }

  /** A function stands for what it returns. */
  has(node: Node, hops = 0): boolean {
    const parent = this.parents.get(node)
    if (!parent || hops > MAX_HOPS) return false
    const passesOn = (): boolean => this.has(parent, hops + 1)
    switch (parent.type) {
      case 'BinaryExpression':
        return parent.operator !== '+' || passesOn()
      case 'SwitchCase':
      case 'SwitchStatement':
        return true
      case 'CallExpression':
      case 'OptionalCallExpression':
        if (parent.callee === node) return passesOn()
        return (
          dottedName(parent.callee).startsWith('console.') ||
          (parent.arguments[0] === node && SEARCHES.test(methodName(parent.callee)))
        )
      case 'MemberExpression':
        return parent.object === node && /^(?:includes|has|indexOf|test|exec)$/.test(methodName(parent))
      case 'NewExpression':
        return /^(?:Set|RegExp)$/.test(dottedName(parent.callee)) && passesOn()
      case 'ArrayExpression':
      case 'ArrowFunctionExpression':
      case 'BlockStatement':
      case 'ConditionalExpression':
      case 'LogicalExpression':
      case 'ReturnStatement':
      case 'TemplateLiteral':
        return passesOn()
      case 'FunctionDeclaration':
      case 'VariableDeclarator':
        return !!parent.id && this.hasVariable(dottedName(parent.id), hops + 1)
      default:
        return bare(parent) !== parent && passesOn()
    }
  }

  private hasVariable(name: string, hops: number): boolean {
    if (!this.testedVariables.has(name)) {
      this.testedVariables.set(name, false) // Ends a cycle of variables.
      this.testedVariables.set(name, this.variables.get(name)?.every((use) => this.has(use, hops)) ?? false)
    }
    return this.testedVariables.get(name)!
  }
}

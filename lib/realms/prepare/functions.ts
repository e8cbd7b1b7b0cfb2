// A program's top-level functions, and which of them the program itself sets going.
import { forEachFreeName } from './scope.js'
import { bare, type FunctionNode, isFunctionExpression, type Node, unexported } from './tree.js'

export type Functions = Map<string, FunctionNode>

/** The name and function in `function name() {}` or in the declarator `name = () => {}`. */
function namedFunction(node: Node): [string, FunctionNode] | undefined {
  if (node.type === 'FunctionDeclaration') return node.id ? [node.id.name, node] : undefined
  if (node.type !== 'VariableDeclarator' || node.id.type !== 'Identifier' || !node.init) return undefined
  const value = bare(node.init)
  return isFunctionExpression(value) ? [node.id.name, value] : undefined
}

/** The statements, with each variable declaration split into its declarators. */
function forEachPart(statements: Node[], visit: (part: Node) => void): void {
  for (const statement of statements) {
    const node = unexported(statement)
    if (node.type === 'VariableDeclaration') node.declarations.forEach(visit)
    else visit(node)
  }
}

export function findFunctions(statements: Node[]): Functions {
  const functions: Functions = new Map()
  forEachPart(statements, (part) => {
    const entry = namedFunction(part)
    if (entry) functions.set(entry[0], entry[1])
  })
  return functions
}

export class Usage {
  /** Names that the top level uses, directly or through the functions that it uses. */
  readonly reached = new Set<string>()
  /** Names that are called somewhere. */
  readonly called = new Set<string>()
  /** For each function, the outer names that it uses, apart from its own. */
  private readonly uses = new Map<string, Set<string>>()

  constructor(statements: Node[]) {
    forEachPart(statements, (part) => {
      const [owner, code = part] = namedFunction(part) ?? []
      const names = owner === undefined ? this.reached : new Set<string>()
      if (owner !== undefined) this.uses.set(owner, names)
      forEachFreeName(code, (node, parent) => {
        if (node.name === owner) return
        names.add(node.name)
        if (parent.type === 'CallExpression' && parent.callee === node) this.called.add(node.name)
      })
    })
    for (const name of this.reached) for (const used of this.uses.get(name) ?? []) this.reached.add(used)
    // Code in a string may call anything.
    if (this.reached.has('eval')) for (const name of this.uses.keys()) this.reached.add(name)
  }

  /** Functions that nothing else mentions. */
  unused(): string[] {
    const used = new Set(this.reached)
    for (const names of this.uses.values()) for (const name of names) used.add(name)
    return [...this.uses.keys()].filter((name) => !used.has(name))
  }

  mentions(owner: string, name: string): boolean {
    return this.uses.get(owner)?.has(name) === true
  }
}

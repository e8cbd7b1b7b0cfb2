// Which names a piece of code declares, and which it takes from outside. Most programs need neither.
import { forEachChild, isTypeOnly, nameOf, unexported, type Node } from './tree.js'

/** The values that a declaration or a binding pattern names. */
export function declaredNames(node: Node | null | undefined): string[] {
  if (!node || isTypeOnly(node)) return []
  switch (node.type) {
    case 'Identifier':
      return [node.name]
    case 'ObjectPattern':
      return node.properties.flatMap(declaredNames)
    case 'ObjectProperty':
      return declaredNames(node.value)
    case 'ArrayPattern':
      return node.elements.flatMap(declaredNames)
    case 'AssignmentPattern':
      return declaredNames(node.left)
    case 'RestElement':
      return declaredNames(node.argument)
    case 'TSParameterProperty':
      return declaredNames(node.parameter)
    case 'VariableDeclaration':
      return node.declarations.flatMap(declaredNames)
    case 'VariableDeclarator':
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
    case 'TSModuleDeclaration':
    case 'TSImportEqualsDeclaration':
      return declaredNames(node.id)
    default:
      return []
  }
}

function namesInBlock(statements: Node[]): string[] {
  return statements.flatMap((statement) => declaredNames(unexported(statement)))
}

function hoistedNames(body: Node): string[] {
  const names: string[][] = []
  forEachChild(body, function search(node) {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') names.push(declaredNames(node))
    else if (/Statement$|^SwitchCase|^CatchClause/.test(node.type)) forEachChild(node, search)
  })
  return names.flat()
}

function namesScopedTo(node: Node): string[] | undefined {
  switch (node.type) {
    case 'BlockStatement':
      return namesInBlock(node.body)
    case 'StaticBlock':
    case 'TSModuleBlock':
      return namesInBlock(node.body).concat(hoistedNames(node))
    case 'SwitchStatement':
      return node.cases.flatMap((branch) => namesInBlock(branch.consequent))
    case 'ForStatement':
      return node.init?.type === 'VariableDeclaration' ? declaredNames(node.init) : undefined
    case 'ForInStatement':
    case 'ForOfStatement':
      return node.left.type === 'VariableDeclaration' ? declaredNames(node.left) : undefined
    case 'CatchClause':
      return declaredNames(node.param)
    case 'ClassExpression':
      return declaredNames(node.id)
    case 'TSEnumDeclaration':
      return node.members.map((member) => nameOf(member.id))
    case 'FunctionExpression':
      return [node.id, ...node.params].flatMap(declaredNames).concat(hoistedNames(node.body))
    case 'FunctionDeclaration':
    case 'ArrowFunctionExpression':
    case 'ObjectMethod':
    case 'ClassMethod':
    case 'ClassPrivateMethod':
      return (node.params as Node[]).flatMap(declaredNames).concat(hoistedNames(node.body))
    default:
      return undefined
  }
}

/** Visits each use, as a value, of a name that no scope inside `root` declares. */
export function forEachFreeName(root: Node, visit: (name: Node<'Identifier'>, parent: Node) => void): void {
  const declarations = new Map<string, number>()
  const count = (names: string[], step: number): void => {
    for (const name of names) declarations.set(name, (declarations.get(name) ?? 0) + step)
  }
  const search = (node: Node, parent: Node): void => {
    if (node.type === 'Identifier') {
      if (!declarations.get(node.name)) visit(node, parent)
    } else if (!isTypeOnly(node)) {
      const names = namesScopedTo(node)
      if (names) count(names, 1)
      forEachChild(node, search)
      if (names) count(names, -1)
    }
  }
  search(root, root)
}

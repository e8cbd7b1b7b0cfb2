// TypeScript inlines the members of a `const enum`, so a program may use them above the declaration.
import { quote } from './text.js'
import { nameOf, type Node } from './tree.js'

/** The initialiser on one line, or undefined if it needs anything but literals and earlier members. */
function printConstant(node: Node, name: string, earlier: Set<string>): string | undefined {
  const print = (inner: Node): string | undefined => printConstant(inner, name, earlier)
  switch (node.type) {
    case 'NumericLiteral':
      return `${node.value}`
    case 'StringLiteral':
      return quote(node.value)
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? quote(node.quasis[0]?.value.cooked ?? '') : undefined
    case 'Identifier':
      return earlier.has(node.name) ? `${name}[${quote(node.name)}]` : undefined
    case 'ParenthesizedExpression':
      return print(node.expression)
    case 'UnaryExpression': {
      const operand = print(node.argument)
      return operand && `(${node.operator} ${operand})`
    }
    case 'BinaryExpression': {
      const left = print(node.left)
      const right = print(node.right)
      return left && right && `(${left} ${node.operator} ${right})`
    }
    default:
      return undefined
  }
}

/** Statements that declare and fill the enum anywhere in its block. `setter` names the helper `enumMember`. */
export function printConstEnum(node: Node<'TSEnumDeclaration'>, setter: string): string | undefined {
  const { name } = node.id
  const earlier = new Set<string>()
  let code = `;let ${name}={};`
  let next = '0'
  for (const { id, initializer } of node.members) {
    const key = quote(nameOf(id))
    const value = initializer ? printConstant(initializer, name, earlier) : next
    if (value === undefined) return undefined
    code += `${setter}(${name},${key},${value});`
    earlier.add(nameOf(id))
    next = `${name}[${key}]+1`
  }
  return code
}

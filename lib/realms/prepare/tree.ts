// What the passes need to know about Babel's syntax tree.
import type * as babel from '@babel/types'
import type { Span } from './edits.js'

type Located<T> = T extends babel.Node
  ? { [Key in keyof T]: Located<T[Key]> } & Span
  : T extends (infer Element)[]
    ? Located<Element>[]
    : T

/** Babel's node types, with the positions that the parser always fills in. */
export type Node<Type extends babel.Node['type'] = babel.Node['type']> = Located<
  Extract<babel.Node, { type: Type }>
>

export type FunctionNode = Node<babel.Function['type']>

/** The fields that hold code which runs. Types, labels and the names of functions and classes are left out. */
const CHILDREN = new Map<string, string[]>(
  Object.entries({
    argument:
      'AwaitExpression RestElement ReturnStatement SpreadElement ThrowStatement UnaryExpression UpdateExpression YieldExpression',
    'block handler finalizer': 'TryStatement',
    body: 'BlockStatement ClassBody LabeledStatement Program StaticBlock TSModuleBlock TSModuleDeclaration',
    'body test': 'DoWhileStatement',
    'callee arguments': 'CallExpression NewExpression OptionalCallExpression',
    declaration: 'ExportDefaultDeclaration ExportNamedDeclaration',
    declarations: 'VariableDeclaration',
    'discriminant cases': 'SwitchStatement',
    elements: 'ArrayExpression ArrayPattern',
    expression:
      'ExpressionStatement ParenthesizedExpression TSAsExpression TSExportAssignment TSInstantiationExpression TSNonNullExpression TSSatisfiesExpression TSTypeAssertion',
    expressions: 'SequenceExpression TemplateLiteral',
    'id init': 'VariableDeclarator',
    'init test update body': 'ForStatement',
    initializer: 'TSEnumMember',
    'key params body': 'ClassMethod ClassPrivateMethod ObjectMethod',
    'key value': 'ClassPrivateProperty ClassProperty ObjectProperty',
    left: 'TSQualifiedName',
    'left right': 'AssignmentExpression AssignmentPattern BinaryExpression LogicalExpression',
    'left right body': 'ForInStatement ForOfStatement',
    members: 'TSEnumDeclaration',
    moduleReference: 'TSImportEqualsDeclaration',
    'object body': 'WithStatement',
    'object property': 'MemberExpression OptionalMemberExpression',
    'param body': 'CatchClause',
    parameter: 'TSParameterProperty',
    'params body': 'ArrowFunctionExpression FunctionDeclaration FunctionExpression',
    properties: 'ObjectExpression ObjectPattern',
    'superClass body': 'ClassDeclaration ClassExpression',
    'tag quasi': 'TaggedTemplateExpression',
    'test body': 'WhileStatement',
    'test consequent': 'SwitchCase',
    'test consequent alternate': 'ConditionalExpression IfStatement',
  }).flatMap(([fields, types]) => types.split(' ').map((type) => [type, fields.split(' ')] as const)),
)

/** In source order. The name of a property is a child only when it is computed. */
export function forEachChild(node: Node, visit: (child: Node, parent: Node) => void): void {
  const fields = CHILDREN.get(node.type)
  if (!fields) return
  const record = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>
  for (const field of fields) {
    if ((field === 'key' || field === 'property') && !record.computed) continue
    const child = record[field]
    if (Array.isArray(child)) {
      for (const element of child) if (element) visit(element, node)
    } else if (child) visit(child, node)
  }
}

export function forEachDescendant(root: Node, visit: (node: Node, parent: Node) => void): void {
  forEachChild(root, function descend(node, parent) {
    visit(node, parent)
    forEachChild(node, descend)
  })
}

/** The expression inside any parentheses and type assertions. */
export function bare(node: Node): Node {
  switch (node.type) {
    case 'ParenthesizedExpression':
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
      return bare(node.expression)
    default:
      return node
  }
}

/** The declaration behind `export`, or else the statement itself. */
export function unexported(node: Node): Node {
  const exports = node.type === 'ExportNamedDeclaration' || node.type === 'ExportDefaultDeclaration'
  return (exports && node.declaration) || node
}

export function isFunctionExpression(
  node: Node,
): node is Node<'ArrowFunctionExpression' | 'FunctionExpression'> {
  return node.type === 'ArrowFunctionExpression' || node.type === 'FunctionExpression'
}

/** `a.b.c` for a chain of plain names, and otherwise an empty string. */
export function dottedName(node: Node): string {
  if (node.type === 'Identifier') return node.name
  if (node.type !== 'MemberExpression' || node.computed) return ''
  const object = dottedName(node.object)
  return object && `${object}.${dottedName(node.property)}`
}

/** The name of a method that is being called, as in `xs.push`. */
export function methodName(callee: Node): string {
  const isMember = callee.type === 'MemberExpression' || callee.type === 'OptionalMemberExpression'
  return isMember && !callee.computed ? dottedName(callee.property) : ''
}

/** The text of an identifier or a string literal. */
export function nameOf(node: Node<'Identifier' | 'StringLiteral'>): string {
  return node.type === 'Identifier' ? node.name : node.value
}

/** Whether a statement or class member leaves nothing behind once types are gone. */
export function isTypeOnly(node: Node): boolean {
  switch (node.type) {
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
    case 'TSDeclareFunction':
    case 'TSDeclareMethod':
    case 'TSIndexSignature':
    case 'TSNamespaceExportDeclaration':
      return true
    case 'VariableDeclaration':
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
      return node.declare === true
    case 'ClassProperty':
      return node.declare === true || node.abstract === true
    case 'TSModuleDeclaration':
      return node.declare === true || node.kind === 'global' || !node.body || isTypeOnly(node.body)
    case 'TSModuleBlock':
      return node.body.every(isTypeOnly)
    case 'ImportDeclaration':
    case 'TSImportEqualsDeclaration':
      return node.importKind === 'type'
    case 'ExportAllDeclaration':
      return node.exportKind === 'type'
    case 'ExportDefaultDeclaration':
      return isTypeOnly(node.declaration)
    case 'ExportNamedDeclaration':
      if (node.declaration) return isTypeOnly(node.declaration)
      return (
        node.exportKind === 'type' ||
        node.specifiers.every((it) => 'exportKind' in it && it.exportKind === 'type')
      )
    default:
      return false
  }
}

/** Whether a statement does anything at the place where it stands. */
export function runsInPlace(statement: Node): boolean {
  const { type } = unexported(statement)
  if (type === 'FunctionDeclaration' || type === 'EmptyStatement') return false
  return type !== 'ImportDeclaration' && type !== 'ExportNamedDeclaration' && !isTypeOnly(statement)
}

/** Whether control never reaches the statement after this one. */
export function alwaysExits(node: Node | null | undefined): boolean {
  switch (node?.type) {
    case 'ReturnStatement':
    case 'ThrowStatement':
      return true
    case 'BlockStatement':
      return node.body.some(alwaysExits)
    case 'IfStatement':
      return alwaysExits(node.consequent) && alwaysExits(node.alternate)
    case 'TryStatement':
      return alwaysExits(node.block) && (!node.handler || alwaysExits(node.handler.body))
    default:
      return false
  }
}

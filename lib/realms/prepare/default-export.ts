// The ways in which a program hands over its result, or its entry point, as if it were a module.
import type { Draft } from './draft.js'
import { endOfWord, nextToken } from './text.js'
import { bare, dottedName, isFunctionExpression, isTypeOnly, nameOf, type Node } from './tree.js'

/** `name` when a variable or a named function is exported; otherwise the value is in the helper `exported`. */
export interface DefaultExport {
  name?: string
  /** The expression, when there is no name. */
  value?: Node
}

export interface Exports {
  main: DefaultExport | undefined
  /** Statements that only export names. They are no use of those names, and give no result. */
  spent: Set<Node>
}

/** The value in `module.exports = value`, `exports.name = function`, `export = value` and `export default value`. */
function exportedValue(statement: Node, isDeclared: (name: string) => boolean): Node | undefined {
  if (statement.type === 'ExportDefaultDeclaration')
    return isTypeOnly(statement) ? undefined : statement.declaration
  if (statement.type === 'TSExportAssignment') return statement.expression
  if (statement.type !== 'ExpressionStatement') return undefined
  const { expression } = statement
  if (expression.type !== 'AssignmentExpression' || expression.operator !== '=') return undefined
  const [, root, member] =
    /^(module(?=\.exports)|exports(?=\.))(?:\.exports)?(\.[\w$]+)?$/.exec(dottedName(expression.left)) ?? []
  if (!root || isDeclared(root)) return undefined
  return !member || /^\.(?:default|main|run|handler)$/.test(member) ? expression.right : undefined
}

/** `{ main, helper }` */
function listsFunctions(value: Node, isFunction: (name: string) => boolean): boolean {
  if (value.type !== 'ObjectExpression' || value.properties.length === 0) return false
  return value.properties.every((it) => it.type === 'ObjectProperty' && isFunction(dottedName(it.value)))
}

/** Takes the export syntax away. `last` counts as an export too, when it is a function or the name of one. */
export function takeExports(
  { text, edits, wrapper }: Draft,
  statements: Node[],
  last: Node | undefined,
  scope: { isDeclared(name: string): boolean; isFunction(name: string): boolean },
): Exports {
  const exports: Exports = { main: undefined, spent: new Set() }
  for (const statement of statements) {
    if (statement.type === 'ExportNamedDeclaration') {
      const specifier = statement.specifiers.find((it) => nameOf(it.exported) === 'default')
      if (specifier?.type === 'ExportSpecifier') exports.main = { name: specifier.local.name }
      continue
    }
    let value = exportedValue(statement, scope.isDeclared)
    if (!value && !exports.main && statement === last && last.type === 'ExpressionStatement') {
      const expression = bare(last.expression)
      if (isFunctionExpression(expression) || scope.isFunction(dottedName(expression)))
        value = last.expression
    }
    if (!value) continue

    const inner = bare(value)
    if ((inner.type === 'FunctionDeclaration' || inner.type === 'ClassDeclaration') && inner.id) {
      edits.replace(statement.start, endOfWord(text, nextToken(text, endOfWord(text, statement.start))), ';')
      if (inner.type === 'FunctionDeclaration') exports.main = { name: inner.id.name }
    } else if (
      inner.type === 'Identifier' ? scope.isDeclared(inner.name) : listsFunctions(inner, scope.isFunction)
    ) {
      edits.replace(statement.start, statement.end, ';')
      exports.spent.add(statement)
      if (inner.type === 'Identifier') exports.main = { name: inner.name }
    } else {
      if (value.start > statement.start) edits.replace(statement.start, value.start, '')
      edits.wrap(statement, `;${wrapper.helper('exported')}=`, '')
      edits.append(statement.end, ';')
      if (inner.type !== 'ClassDeclaration') exports.main = { value: inner }
    }
  }
  return exports
}

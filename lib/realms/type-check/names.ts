// Uses of a name that are sure to throw.
import type TypeScript from 'typescript'
import type { Unit } from './compiler.js'
import type { Trust } from './trust.js'
import { type Finding, slipFor } from './types.js'

/** A global that we do not know of may exist, so only a slip for one of the program's own names counts. */
export function findBadNames({ ts, checker, file, nodes }: Unit, trust: Trust): Finding[] {
  const isUse = (node: TypeScript.Node): node is TypeScript.Identifier =>
    ts.isIdentifier(node) &&
    (node.parent as TypeScript.NamedDeclaration).name !== node &&
    !ts.isBindingElement(node.parent)
  const uses = nodes.filter(isUse)
  const probed = new Set(uses.filter((use) => ts.isTypeOfExpression(use.parent)).map(({ text }) => text))
  return uses.flatMap((node): Finding[] => {
    const { text, parent } = node
    const symbol = checker.resolveName(text, node, ts.SymbolFlags.Value, false)
    if (symbol) {
      const declaration = symbol.valueDeclaration
      const isConstant =
        declaration?.getSourceFile() === file &&
        (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) !== 0
      const isAssigned =
        ts.isBinaryExpression(parent) &&
        parent.left === node &&
        /^[-+*/]?=$/.test(parent.operatorToken.getText())
      return isConstant && isAssigned
        ? [{ node, message: `\`${text}\` is a constant. Declare it with \`let\`.` }]
        : []
    }
    if (
      probed.has(text) ||
      trust.assigned.has(text) ||
      text in globalThis ||
      ts.isLabeledStatement(parent) ||
      ts.isBreakOrContinueStatement(parent)
    )
      return []
    const own = checker
      .getSymbolsInScope(node, ts.SymbolFlags.Value)
      .filter((each) => each.valueDeclaration?.getSourceFile() === file)
    const meant = slipFor(
      text,
      own.map(({ name }) => name),
    )
    return meant ? [{ node, message: `\`${text}\` is not defined. Did you mean \`${meant}\`?` }] : []
  })
}

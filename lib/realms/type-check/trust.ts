// Where TypeScript's types may be untrue. JavaScript lets a program put anything anywhere, and it may then still work.
import type TypeScript from 'typescript'
import type { Unit } from './compiler.js'

export class Trust {
  /** The variables and fields that the program assigns to. */
  readonly assigned = new Set<string>()
  /** Those that may get a value which their type does not admit. */
  private readonly broken = new Set<string>()
  private changesReplies = false
  private readonly verdicts = new Map<TypeScript.Node, boolean>()

  constructor(private readonly unit: Unit) {
    const { ts, checker } = unit
    for (const node of unit.nodes) {
      if (ts.isBinaryExpression(node)) {
        const { kind } = node.operatorToken
        if (kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment)
          this.noteAssignment(node.left, node)
      } else if (
        (ts.isForOfStatement(node) || ts.isForInStatement(node)) &&
        ts.isExpression(node.initializer)
      ) {
        this.noteAssignment(node.initializer)
      } else if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
        const { name, expression } = node.expression
        if (/^(?:assign|defineProperty)$/.test(name.text) && node.arguments[0])
          this.noteChange(node.arguments[0], true)
        if (!/^(?:push|unshift|splice|fill)$/.test(name.text)) continue
        const element = checker.getTypeAtLocation(expression).getNumberIndexType()
        if (!node.arguments.every((argument) => element && this.fits(argument, element)))
          this.noteChange(expression)
      }
    }
  }

  /** Whether nothing that went into the expression's type is in doubt. */
  trusts(node: TypeScript.Node): boolean {
    const { ts } = this.unit
    let verdict = this.verdicts.get(node)
    if (verdict !== undefined) return verdict
    this.verdicts.set(node, true)
    if (ts.isIdentifier(node)) verdict = !this.broken.has(node.text) && this.trustsOrigin(node)
    else verdict = ts.isTypeNode(node) || !ts.forEachChild(node, (child) => !this.trusts(child))
    this.verdicts.set(node, verdict)
    return verdict
  }

  private trustsOrigin(name: TypeScript.Identifier): boolean {
    const { ts, checker, file } = this.unit
    const symbol = ts.isShorthandPropertyAssignment(name.parent)
      ? checker.getShorthandAssignmentValueSymbol(name.parent)
      : checker.getSymbolAtLocation(name)
    let origin: TypeScript.Node | undefined = symbol?.valueDeclaration
    if (origin?.getSourceFile() !== file) return true
    if (this.changesReplies) return false
    if (ts.isBindingElement(origin)) origin = ts.walkUpBindingElementsAndPatterns(origin)
    if (ts.isParameter(origin)) {
      // A callback's types come from what it is passed to. Any other function takes whatever it is given.
      const call = origin.parent.parent
      const isTypedByCall =
        ts.isCallExpression(call) &&
        !origin.initializer &&
        !/\.reduce(?:Right)?$/.test(call.expression.getText())
      return isTypedByCall
        ? this.trusts(call.expression)
        : !origin.initializer && origin.parent.parameters[0] !== origin
    }
    const loop = ts.isVariableDeclaration(origin) ? origin.parent.parent : undefined
    return this.trusts(loop && ts.isForOfStatement(loop) ? loop.expression : origin)
  }

  private fits(value: TypeScript.Expression, target: TypeScript.Type): boolean {
    const { ts, checker } = this.unit
    const type = checker.getTypeAtLocation(value)
    return (
      !!(target.flags & ts.TypeFlags.Any) ||
      (!(type.flags & ts.TypeFlags.Any) && checker.isTypeAssignableTo(type, target))
    )
  }

  private noteAssignment(target: TypeScript.Expression, assignment?: TypeScript.BinaryExpression): void {
    const { ts, checker } = this.unit
    const name = ts.isPropertyAccessExpression(target) ? target.name : target
    if (!ts.isIdentifier(name))
      return ts.isElementAccessExpression(target)
        ? this.noteChange(target.expression)
        : this.breakOwners(target)
    this.assigned.add(name.text)
    const isPlain = assignment?.operatorToken.kind === ts.SyntaxKind.EqualsToken
    if (!assignment || !this.fits(isPlain ? assignment.right : assignment, checker.getTypeAtLocation(target)))
      this.broken.add(name.text)
  }

  /** The object is changed in ways that we do not follow. A reply may have other names, which we cannot tell. */
  private noteChange(object: TypeScript.Expression, mayBeAnything = false): void {
    const { ts, checker } = this.unit
    const type = checker.getTypeAtLocation(object).getNonNullableType()
    const fields = (type.getNumberIndexType() ?? type).getProperties()
    this.changesReplies ||=
      fields.some((field) => this.unit.isDeclared(field)) ||
      (mayBeAnything && !!(type.flags & ts.TypeFlags.Any))
    this.breakOwners(object)
  }

  private breakOwners(node: TypeScript.Node): void {
    const { ts } = this.unit
    if (ts.isIdentifier(node)) this.broken.add(node.text)
    else ts.forEachChild(node, (child) => this.breakOwners(child))
  }
}

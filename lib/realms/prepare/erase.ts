// The one walk that every program takes: it turns TypeScript into JavaScript, and notes tool use and mistakes.
import { type ClassNode, compileParameterProperties, eraseClassHead, eraseModifiers } from './classes.js'
import { type Draft, Refusal } from './draft.js'
import { ToolUse } from './facts.js'
import { Mistakes } from './mistakes.js'
import { findUsedNames, importsTool, refuseImport, rejectDynamicImport } from './modules.js'
import { Namespaces } from './namespaces.js'
import { eraseAnnotation, eraseSignature } from './signatures.js'
import { MISPLACED_AWAIT, NO_IMPORT_META, NO_USING } from './syntax-errors.js'
import { endOfWord } from './text.js'
import { bare, forEachChild, type FunctionNode, isTypeOnly, type Node } from './tree.js'

export function eraseTypes(draft: Draft, program: Node<'Program'>): ToolUse {
  const eraser = new Eraser(draft, program)
  eraser.visit(program)
  eraser.mistakes.report(draft)
  return eraser.tools
}

/** `a + b as T * c` multiplies the sum, so without `as` the sum needs parentheses. */
function hidesOperator(node: Node): boolean {
  if (node.type !== 'TSAsExpression' && node.type !== 'TSSatisfiesExpression') return false
  const { type } = node.expression
  return type === 'BinaryExpression' || type === 'UnaryExpression' || hidesOperator(node.expression)
}

class Eraser {
  readonly tools = new ToolUse()
  readonly mistakes: Mistakes
  /** The statements of the innermost block, the one being visited, and where the one before it ends. */
  private siblings: Node[] = []
  private statementStart = -1
  private previousEnd = -1
  /** Class bodies are strict, so `this` in them is never the global object by default. */
  private classDepth = 0
  private namespaces: Namespaces | undefined
  private usedNames: Set<string> | undefined

  constructor(
    private readonly draft: Draft,
    private readonly program: Node<'Program'>,
  ) {
    this.mistakes = new Mistakes(program)
  }

  readonly visit = (node: Node, parent?: Node): void => {
    const { draft } = this
    const { edits, text } = draft
    switch (node.type) {
      case 'Identifier':
        if (node.name === 'await') throw new Refusal(MISPLACED_AWAIT, node.start)
        this.tools.variable(node.name)
        return eraseAnnotation(draft, node)
      case 'MemberExpression':
      case 'OptionalMemberExpression':
        this.visit(node.object)
        return this.visitKey(node.property, node.computed)
      case 'ObjectProperty':
        this.visitKey(node.key, node.computed)
        return this.visit(node.value)
      case 'StringLiteral':
        return this.tools.property(node.value)
      case 'NumericLiteral':
        return
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'NewExpression':
      case 'TaggedTemplateExpression':
      case 'TSInstantiationExpression':
        if (node.type === 'CallExpression' && node.callee.type === 'Import' && !draft.canImport)
          rejectDynamicImport(draft, node)
        if (node.type === 'CallExpression' || node.type === 'OptionalCallExpression') this.mistakes.call(node)
        forEachChild(node, this.visit)
        if (node.typeParameters) edits.blank(node.typeParameters.start, node.typeParameters.end)
        return
      case 'VariableDeclaration':
        if (node.declare) return this.remove(node)
        if (node.kind.endsWith('using')) throw new Refusal(NO_USING, node.start)
        forEachChild(node, this.visit)
        if (!parent?.type.startsWith('For') || (parent as Node<'ForStatement'>).body === node)
          this.terminate(node)
        return
      case 'VariableDeclarator':
        if (node.definite) edits.blank(endOfWord(text, node.start), node.id.end)
        this.mistakes.declaration(node.id, node.init)
        break
      case 'IfStatement':
      case 'ConditionalExpression':
      case 'WhileStatement':
      case 'DoWhileStatement':
        this.mistakes.condition(node.test)
        break
      case 'MetaProperty':
        if (node.meta.name === 'import') throw new Refusal(NO_IMPORT_META, node.start)
        return
      case 'ExpressionStatement':
      case 'ReturnStatement':
      case 'ThrowStatement':
      case 'ExportDefaultDeclaration':
      case 'TSExportAssignment':
        if (isTypeOnly(node)) return this.remove(node)
        if (node.type.includes('Export') && parent !== this.program) {
          throw new Refusal('A default export must stand at the top level. Use `return` instead.', node.start)
        }
        forEachChild(node, this.visit)
        return this.terminate(node)
      case 'Program':
      case 'BlockStatement':
        return this.visitBlock(node.body, node, node.directives.at(-1)?.end)
      case 'StaticBlock':
      case 'TSModuleBlock':
        return this.visitBlock(node.body, node)
      case 'SwitchCase':
        if (node.test) this.visit(node.test)
        return this.visitBlock(node.consequent, node)
      case 'ObjectMethod':
        this.visitKey(node.key, node.computed)
        return this.visitFunction(node)
      case 'ArrowFunctionExpression':
      case 'FunctionExpression':
        return this.visitFunction(node)
      case 'FunctionDeclaration':
        this.mistakes.declaration(node.id, node)
        return this.visitFunction(node)
      case 'ObjectPattern':
      case 'ArrayPattern':
      case 'RestElement':
        forEachChild(node, this.visit)
        return eraseAnnotation(draft, node)
      case 'BinaryExpression':
        if (hidesOperator(node.left)) this.parenthesise(node.left)
        break
      case 'UnaryExpression': {
        const operand = bare(node.argument)
        if (node.operator === 'typeof' && operand.type === 'Identifier') this.tools.probe(operand.name)
        if (node.operator === '!') this.mistakes.condition(operand)
        break
      }
      case 'TemplateLiteral':
        this.tools.property(node.quasis[0]?.value.raw ?? '')
        break
      case 'ThisExpression':
        if (this.classDepth === 0) this.tools.dynamic = true
        return
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
      case 'TSNonNullExpression':
        this.visit(node.expression)
        return edits.blank(node.expression.end, node.end)
      case 'TSTypeAssertion':
        this.parenthesise(node)
        edits.blank(node.start, node.expression.start)
        break
      case 'TSParameterProperty':
        edits.blank(node.start, node.parameter.start)
        break
      case 'ClassDeclaration':
      case 'ClassExpression':
        return isTypeOnly(node) ? this.remove(node) : this.visitClass(node)
      case 'TSEnumDeclaration':
      case 'TSModuleDeclaration':
        if (isTypeOnly(node)) return this.remove(node)
        return (this.namespaces ??= new Namespaces(draft, this.visit)).compile(node, this.siblings)
      case 'ImportDeclaration':
      case 'TSImportEqualsDeclaration':
      case 'ExportAllDeclaration':
      case 'ExportNamedDeclaration':
        return isTypeOnly(node) ? this.remove(node) : this.visitModuleSyntax(node, parent)
      default:
        if (isTypeOnly(node)) return this.remove(node)
    }
    forEachChild(node, this.visit)
  }

  /** The semicolon keeps the neighbours apart. */
  private remove({ start, end }: Node): void {
    this.draft.edits.replace(start, end, ';')
  }

  /** A type at the end of a statement may be all that kept the next line from continuing it. */
  private terminate({ end }: Node): void {
    if (this.draft.edits.blankedUpTo === end) this.draft.edits.append(end, ';')
  }

  private parenthesise(node: Node): void {
    const { edits } = this.draft
    if (node.start === this.statementStart && this.previousEnd !== -1) edits.append(this.previousEnd, ';')
    edits.wrap(node, '(', ')')
  }

  private visitBlock(statements: Node[], parent: Node, previousEnd = -1): void {
    let previous: Node | undefined
    for (const statement of statements) {
      this.mistakes.sequence(previous, statement)
      previous = statement
      this.siblings = statements
      this.statementStart = statement.start
      this.previousEnd = previousEnd
      this.visit(statement, parent)
      previousEnd = statement.end
    }
  }

  private visitKey(key: Node, computed: boolean | null | undefined): void {
    if (!computed && key.type === 'Identifier') this.tools.property(key.name)
    else this.visit(key)
  }

  private visitFunction(node: FunctionNode): void {
    eraseSignature(this.draft, node)
    for (const parameter of node.params) {
      if (parameter.type !== 'Identifier' || parameter.name !== 'this') this.visit(parameter)
    }
    this.visit(node.body)
  }

  private visitClass(node: ClassNode): void {
    const { draft } = this
    eraseClassHead(draft, node)
    if (node.superClass) this.visit(node.superClass)
    const members = node.body.body
    const constructor = members.find((it) => it.type === 'ClassMethod' && it.kind === 'constructor')
    if (constructor?.type === 'ClassMethod') compileParameterProperties(draft, node, constructor)

    for (const member of members) {
      if (isTypeOnly(member)) {
        this.remove(member)
        continue
      }
      if ('computed' in member && member.computed) this.visit(member.key)
      this.classDepth++
      if (member.type === 'ClassMethod' || member.type === 'ClassPrivateMethod') {
        eraseModifiers(draft, member)
        this.visitFunction(member)
      } else if (member.type === 'ClassProperty' || member.type === 'ClassPrivateProperty') {
        eraseModifiers(draft, member)
        if (member.typeAnnotation) draft.edits.blank(member.typeAnnotation.start, member.typeAnnotation.end)
        if (member.value) this.visit(member.value)
        this.terminate(member)
      } else this.visit(member)
      this.classDepth--
    }
  }

  /** As in TypeScript, an import counts only if something uses it as a value. */
  private isUsed({ name }: Node<'Identifier'>): boolean {
    return (this.usedNames ??= findUsedNames(this.program)).has(name)
  }

  private visitModuleSyntax(
    node: Node<
      'ImportDeclaration' | 'TSImportEqualsDeclaration' | 'ExportAllDeclaration' | 'ExportNamedDeclaration'
    >,
    parent: Node | undefined,
  ): void {
    const { text, edits } = this.draft
    if (node.type === 'ImportDeclaration') {
      const values = node.specifiers.filter((it) => it.type !== 'ImportSpecifier' || it.importKind !== 'type')
      const needed =
        node.specifiers.length === 0 || values.some((it) => !importsTool(it) && this.isUsed(it.local))
      if (needed) throw refuseImport(node, node.source)
    } else if (node.type === 'TSImportEqualsDeclaration') {
      if (parent !== this.program || this.isUsed(node.id)) {
        const { moduleReference: target } = node
        if (target.type === 'TSExternalModuleReference') throw refuseImport(node, target.expression)
        edits.replace(node.start, node.id.start, 'const ')
        edits.append(node.end, ';')
        return this.visit(target)
      }
    } else if (node.source) {
      throw refuseImport(node, node.source)
    } else if (node.type === 'ExportNamedDeclaration' && node.declaration) {
      edits.replace(node.start, endOfWord(text, node.start), ';')
      return this.visit(node.declaration)
    }
    this.remove(node)
  }
}

// Compiles enums and namespaces in place. Both fill an object, and several declarations may share one.
import { printConstEnum } from './const-enums.js'
import type { Draft } from './draft.js'
import { declaredNames, forEachFreeName } from './scope.js'
import { nextToken, quote } from './text.js'
import { isTypeOnly, nameOf, type Node, unexported } from './tree.js'

type Enum = Node<'TSEnumDeclaration'>
type Namespace = Node<'TSModuleDeclaration'>

/** The object that all declarations of one name fill. */
interface Merged {
  members: Set<string>
  /** Its exported enums and namespaces. */
  nested: Map<string, Merged>
}

interface Placement {
  merged: Merged
  /** No earlier statement of its block has declared the variable. */
  declares: boolean
  /** The variable that holds the namespace from which it is exported. */
  owner: string | undefined
}

function isExported(statement: Node): boolean {
  if (statement.type === 'TSImportEqualsDeclaration') return statement.isExport
  return statement.type === 'ExportNamedDeclaration'
}

/** Only ambient modules have none, and they are not compiled. */
function bodyOf(node: Namespace): Node {
  return node.body as Node
}

/** `namespace A.B {}` is A with the one statement `export namespace B {}`. */
function statementsOf(node: Namespace): Node[] {
  const body = bodyOf(node)
  return body.type === 'TSModuleBlock' ? body.body : [body]
}

export class Namespaces {
  private readonly placements = new Map<Node, Placement>()
  private readonly qualified = new Set<Node>()

  constructor(
    private readonly draft: Draft,
    private readonly visit: (node: Node) => void,
  ) {}

  /** `siblings` are the statements of the block in which `node` stands. */
  compile(node: Enum | Namespace, siblings: Node[]): void {
    if (!this.placements.has(node)) this.place(siblings)
    // As the whole body of an `if` or a loop, it is in no block.
    const isInBlock = this.placements.has(node)
    if (!isInBlock) this.place([node])
    const { merged, declares, owner } = this.placements.get(node) as Placement
    const name = nameOf(node.id)
    const isHoisted = declares && isInBlock && !owner && this.hoist(node, siblings)
    const declaration = declares && !isHoisted ? `let ${name};` : ';'
    const object = owner ? `${name}=${owner}.${name}||={}` : `${name}||={}`
    if (node.type === 'TSEnumDeclaration') this.compileEnum(node, merged, declaration, object)
    else this.compileNamespace(node, merged, declaration, object)
  }

  /** Fills a `const enum` at the start of its block too. Says whether it could. */
  private hoist(node: Enum | Namespace, [first]: Node[]): boolean {
    if (node.type !== 'TSEnumDeclaration' || !node.const || !first) return false
    const { edits, wrapper } = this.draft
    const code = printConstEnum(node, wrapper.helper('enumMember'))
    if (code !== undefined) edits.append(first.start, code)
    return code !== undefined
  }

  private variableOf(node: Node): string {
    return this.draft.wrapper.unique(`object${node.start}`)
  }

  private place(statements: Node[], parent?: { node: Namespace; merged: Merged }): void {
    const local = new Map<string, Merged>()
    const declared = new Set<string>()
    for (const statement of statements) {
      const node = unexported(statement)
      const names = declaredNames(node)
      const owner = parent && (isExported(statement) || parent.node.body === node) ? parent : undefined
      if ((node.type === 'TSEnumDeclaration' || node.type === 'TSModuleDeclaration') && !isTypeOnly(node)) {
        const name = nameOf(node.id)
        const table = owner?.merged.nested ?? local
        const merged = table.get(name) ?? { members: new Set(), nested: new Map() }
        table.set(name, merged)
        this.placements.set(node, {
          merged,
          declares: !declared.has(name),
          owner: owner && this.variableOf(owner.node),
        })
        if (node.type === 'TSModuleDeclaration') this.place(statementsOf(node), { node, merged })
        else for (const member of node.members) merged.members.add(nameOf(member.id))
      }
      for (const name of names) {
        declared.add(name)
        owner?.merged.members.add(name)
      }
    }
  }

  /** Points bare uses of members at the object. Inner declarations come first, and so shadow outer ones. */
  private qualify(code: Node, { members }: Merged, variable: string): void {
    forEachFreeName(code, (node, parent) => {
      if (!members.has(node.name) || this.qualified.has(node)) return
      this.qualified.add(node)
      const key = parent.type === 'ObjectProperty' && parent.shorthand ? `${node.name}:` : ''
      this.draft.edits.wrap(node, `${key}${variable}.`, '')
    })
  }

  private compileEnum(node: Enum, merged: Merged, declaration: string, object: string): void {
    const { text, edits, wrapper } = this.draft
    const variable = this.variableOf(node)
    edits.replace(node.start, nextToken(text, node.id.end) + 1, `${declaration}{const ${variable}=${object};`)
    let next = '0'
    for (const member of node.members) {
      const { id, initializer } = member
      const key = quote(nameOf(id))
      const call = `${wrapper.helper('enumMember')}(${variable},${key},`
      edits.wrap(member, '', ');')
      if (initializer) {
        edits.replace(member.start, initializer.start, call)
        this.visit(initializer)
        this.qualify(initializer, merged, variable)
      } else edits.replace(member.start, member.end, call + next)
      const comma = nextToken(text, member.end)
      if (text[comma] === ',') edits.replace(comma, comma + 1, '')
      next = `${variable}[${key}]+1`
    }
  }

  private compileNamespace(node: Namespace, merged: Merged, declaration: string, object: string): void {
    const { edits } = this.draft
    const body = bodyOf(node)
    const variable = this.variableOf(node)
    edits.replace(
      node.start,
      body.start,
      `${declaration}((${variable})=>${body.type === 'TSModuleBlock' ? '' : '{'}`,
    )
    edits.wrap(node, '', `${body.type === 'TSModuleBlock' ? '' : '}'})(${object});`)
    this.visit(body)
    this.qualify(body, merged, variable)
    for (const statement of statementsOf(node))
      if (isExported(statement)) this.publish(unexported(statement), variable)
  }

  private publish(node: Node, variable: string): void {
    if (node.type === 'TSEnumDeclaration' || node.type === 'TSModuleDeclaration') return
    const { edits, wrapper } = this.draft
    const changes = node.type === 'VariableDeclaration' && node.kind !== 'const'
    const value = wrapper.unique('value')
    for (const name of declaredNames(node)) {
      const code = changes
        ? `${wrapper.helper('exportVariable')}(${variable},"${name}",()=>${name},${value}=>${name}=${value})`
        : `${variable}.${name}=${name}`
      edits.append(node.end, `;${code};`)
    }
  }
}

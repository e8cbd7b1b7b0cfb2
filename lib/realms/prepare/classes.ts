// The TypeScript in classes: heads, modifiers and parameter properties.
import { type Draft, Refusal } from './draft.js'
import { declaredNames } from './scope.js'
import { endOfWord, nextToken } from './text.js'
import { bare, isFunctionExpression, isTypeOnly, type Node } from './tree.js'

export type ClassNode = Node<'ClassDeclaration' | 'ClassExpression'>
export type Member = Node<'ClassMethod' | 'ClassPrivateMethod' | 'ClassProperty' | 'ClassPrivateProperty'>

const MODIFIERS = new Set(['public', 'protected', 'private', 'readonly', 'override'])

export function eraseClassHead({ text, edits }: Draft, node: ClassNode): void {
  let keyword = node.start
  if (node.type === 'ClassDeclaration' && node.abstract) {
    edits.blank(keyword, endOfWord(text, keyword))
    keyword = nextToken(text, edits.blankedUpTo)
  }
  for (const types of [node.typeParameters, node.superTypeParameters])
    if (types) edits.blank(types.start, types.end)
  if (node.implements) {
    const before = node.superTypeParameters ?? node.superClass ?? node.typeParameters ?? node.id
    edits.blank(before?.end ?? endOfWord(text, keyword), node.body.start)
  }
}

/** Erases `private` and its like before the member's name, and `?` or `!` after it. */
export function eraseModifiers({ text, edits }: Draft, member: Member): void {
  for (let start = member.start, end; start < member.key.start; start = nextToken(text, end)) {
    end = endOfWord(text, start)
    if (end === start) break
    // The semicolon keeps `[key]` or `*name` from continuing the field above.
    if (MODIFIERS.has(text.slice(start, end))) edits.replace(start, end, start === member.start ? ';' : '')
  }
  if (member.optional || ('definite' in member && member.definite)) {
    let mark = nextToken(text, member.key.end)
    if (text[mark] === ']') mark = nextToken(text, mark + 1)
    edits.blank(mark, mark + 1)
  }
}

function isSuperCall(statement: Node): boolean {
  if (statement.type !== 'ExpressionStatement') return false
  const call = bare(statement.expression)
  return call.type === 'CallExpression' && call.callee.type === 'Super'
}

/**
 * JavaScript initialises fields before the constructor's body, where `total = this.price * 2` would find no
 * parameter property yet. So from the first field that may read one, each initialiser becomes a private method, in
 * place. Returns the calls of those methods.
 */
function deferInitialisers({ text, edits, wrapper }: Draft, members: Node[]): string {
  let calls = ''
  for (const field of members) {
    if (field.type !== 'ClassProperty' && field.type !== 'ClassPrivateProperty') continue
    const { key, value } = field
    if (!value || field.static || isTypeOnly(field) || ('computed' in field && field.computed)) continue
    const readsThis =
      !isFunctionExpression(value) && /\b(?:this|super)\b/.test(text.slice(value.start, value.end))
    if (!calls && !readsThis) continue

    const name = text.slice(key.start, key.end)
    const target = key.type === 'Identifier' || key.type === 'PrivateName' ? `this.${name}` : `this[${name}]`
    const method = `#${wrapper.unique(`field${field.start}`)}`
    edits.wrap(value, `void 0;${method}(){${target}=`, '}')
    calls += `this.${method}();`
  }
  return calls
}

export function compileParameterProperties(
  draft: Draft,
  node: ClassNode,
  constructor: Node<'ClassMethod'>,
): void {
  const names = constructor.params.filter((it) => it.type === 'TSParameterProperty').flatMap(declaredNames)
  if (names.length === 0) return

  const superCall = constructor.body.body.find(isSuperCall)
  if (node.superClass && !superCall) {
    const message = 'A constructor with parameter properties must call super(...) as a statement of its own.'
    throw new Refusal(message, constructor.start)
  }
  const assignments = names.map((name) => `this.${name}=${name};`).join('')
  const initialisers = deferInitialisers(draft, node.body.body)
  draft.edits.append(node.body.start + 1, `${names.join(';')};`)
  draft.edits.append(superCall?.end ?? constructor.body.start + 1, `;${assignments}${initialisers}`)
}

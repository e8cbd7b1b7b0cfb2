// Where a program may mean to write one of the words that JavaScript prints for a missing or mistyped value.
import type { CheckFacts } from './contract.js'
import { bare, dottedName, forEachDescendant, isFunctionExpression, methodName, type Node } from './tree.js'

/** Those of csrc/checks/words.c. */
const WORD = /undefined|NaN|\[object \w+\]|Invalid Date|Infinity|∞|\[native code\]|null/g
/** More than the core compares on each side of a word. */
const MARGIN = 16
const MAX_PHRASES = 1000
/** What such a program unpacks is in no reply that the gate can read. */
const DECODES =
  /\b(?:atob|TextDecoder|DecompressionStream|unzip|from(?:Base64|Hex|CharCode)|decodeURI\w*)\b|Buffer\.from\([^\n]*,\s*['"`](?:base64|hex)/
const CUTS_TEXT = /\.(?:split|match(?:All)?|exec|replace(?:All)?|substr(?:ing)?)\(|\bparse(?:Csv|Xml|Yaml)\b/
/** Methods that look for their first argument. */
const SEARCHES = /^(?:includes|has|startsWith|endsWith|(?:lastI|i)ndexOf|replace(?:All)?|split|match|search)$/

/** Which values a program only tests or logs, and so cannot send to a tool. */
class Uses {
  readonly nodes: Node[] = []
  private readonly parents = new Map<Node, Node>()
  private readonly variables = new Map<string, Node[]>()
  private readonly testedVariables = new Map<string, boolean>()

  constructor(program: Node<'Program'>) {
    forEachDescendant(program, (node, parent) => {
      this.nodes.push(node)
      this.parents.set(node, parent)
      if (node.type !== 'Identifier' || (parent.type === 'VariableDeclarator' && parent.id === node)) return
      if (this.variables.get(node.name)?.push(node) === undefined) this.variables.set(node.name, [node])
    })
  }

  isOnlyTested(node: Node): boolean {
    const parent = this.parents.get(node)!
    switch (parent.type) {
      case 'BinaryExpression':
        return parent.operator !== '+' || this.isOnlyTested(parent)
      case 'SwitchCase':
      case 'SwitchStatement':
        return true
      case 'CallExpression':
      case 'OptionalCallExpression':
        return (
          dottedName(parent.callee).startsWith('console.') ||
          (parent.arguments[0] === node && SEARCHES.test(methodName(parent.callee)))
        )
      case 'MemberExpression':
        return parent.object === node && /^(?:includes|has|indexOf)$/.test(methodName(parent))
      case 'NewExpression':
        return dottedName(parent.callee) === 'Set' && this.isOnlyTested(parent)
      case 'ArrayExpression':
      case 'TemplateLiteral':
        return this.isOnlyTested(parent)
      case 'VariableDeclarator':
        return this.isVariableOnlyTested(dottedName(parent.id))
      default:
        return bare(parent) !== parent && this.isOnlyTested(parent)
    }
  }

  private isVariableOnlyTested(name: string): boolean {
    if (!this.testedVariables.has(name)) {
      this.testedVariables.set(name, false) // Ends a cycle of variables.
      this.testedVariables.set(
        name,
        this.variables.get(name)?.every((use) => this.isOnlyTested(use)) ?? false,
      )
    }
    return this.testedVariables.get(name)!
  }
}

/** The text that a node brings into the program. */
function textsOf(node: Node): string[] {
  if (node.type === 'StringLiteral') return [node.value]
  if (node.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.cooked ?? value.raw)
  if (node.type !== 'CallExpression') return []
  if (dottedName(node.callee) === 'JSON.stringify') return ['null']
  const owner = node.callee.type === 'MemberExpression' ? bare(node.callee.object) : undefined
  // A list that is written as one string.
  return owner && methodName(node.callee) === 'split' ? (textsOf(owner).join().match(WORD) ?? []) : []
}

/** The values that the node turns into text. */
function printedBy(node: Node): Node[] {
  if (node.type === 'TemplateLiteral') return node.expressions
  if (node.type === 'BinaryExpression' && node.operator === '+') return [node.left, node.right]
  if (node.type !== 'CallExpression') return []
  if (methodName(node.callee) === 'toString') return [(node.callee as Node<'MemberExpression'>).object]
  return dottedName(node.callee) === 'String' ? node.arguments : []
}

function isTypeof(node: Node): boolean {
  const inner = bare(node)
  return inner.type === 'UnaryExpression' && inner.operator === 'typeof'
}

/** A function's source is text that the program wrote, as when it is sent to a browser. */
function printedFunctions(nodes: Node[]): Set<Node> {
  const functions = new Map<string, Node>()
  for (const node of nodes) {
    if (node.type === 'FunctionDeclaration' && node.id) functions.set(node.id.name, node)
    else if (node.type === 'VariableDeclarator' && node.init && isFunctionExpression(bare(node.init)))
      functions.set(dottedName(node.id), node.init)
  }
  const printed = nodes.flatMap(printedBy).map(bare)
  return new Set(
    printed.flatMap((value) =>
      isFunctionExpression(value) ? value : (functions.get(dottedName(value)) ?? []),
    ),
  )
}

function findPhrases(text: string, program: Node<'Program'>): string[] {
  const uses = new Uses(program)
  const texts = uses.nodes.flatMap((node) => {
    const own = textsOf(node).filter((each) => each.search(WORD) >= 0)
    return own.length > 0 && !uses.isOnlyTested(node) ? own : []
  })
  if (uses.nodes.some((node) => printedBy(node).some(isTypeof) && !uses.isOnlyTested(node)))
    texts.push('undefined')
  for (const { start, end } of printedFunctions(uses.nodes)) texts.push(text.slice(start, end))
  const phrases = new Set<string>()
  for (const each of texts)
    for (const { 0: word, index } of each.matchAll(WORD))
      phrases.add(
        phrases.size < MAX_PHRASES
          ? each.slice(Math.max(0, index - MARGIN), index + word.length + MARGIN)
          : word,
      )
  return [...phrases]
}

export function findWords(text: string, program: Node<'Program'>): CheckFacts {
  const facts: CheckFacts = {}
  if (DECODES.test(text)) facts.decodes = true
  if (CUTS_TEXT.test(text)) facts.cutsText = true
  const phrases = text.search(WORD) >= 0 || /typeof|stringify/.test(text) ? findPhrases(text, program) : []
  if (phrases.length > 0) facts.phrases = JSON.stringify(phrases)
  return facts
}

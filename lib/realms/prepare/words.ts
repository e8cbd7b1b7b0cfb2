// Which of the words that JavaScript writes for a missing value a program may mean to write.
import type { CheckFacts } from './contract.js'
import { bare, dottedName, forEachDescendant, isFunctionExpression, methodName, type Node } from './tree.js'

const WORDS = ['undefined', 'NaN', '[object Object]']
/** What such a program decodes is in no reply that the gate can read. */
const DECODES = /\batob\b|TextDecoder|\bfrom(?:Base64|Hex)\b|Buffer\.from\([^\n]*,\s*['"`](?:base64|hex)/

/** The values that the node turns into text. */
function printedBy(node: Node): Node[] {
  if (node.type === 'TemplateLiteral') return node.expressions
  if (node.type !== 'CallExpression') return []
  if (methodName(node.callee) === 'toString') return [(node.callee as Node<'MemberExpression'>).object]
  return dottedName(node.callee) === 'String' ? node.arguments : []
}

export function findWords(text: string, program: Node<'Program'>): CheckFacts | undefined {
  if (DECODES.test(text)) return { words: WORDS }
  if (!WORDS.some((word) => text.includes(word))) return undefined
  const literals: string[] = []
  const functions = new Map<string, Node>()
  const printed: Node[] = []
  forEachDescendant(program, (node) => {
    if (node.type === 'StringLiteral') literals.push(node.value)
    else if (node.type === 'RegExpLiteral') literals.push(node.pattern)
    else if (node.type === 'TemplateLiteral')
      for (const { value } of node.quasis) literals.push(value.cooked ?? value.raw)
    else if (node.type === 'FunctionDeclaration' && node.id) functions.set(node.id.name, node)
    else if (node.type === 'VariableDeclarator' && node.init && isFunctionExpression(bare(node.init)))
      functions.set(dottedName(node.id), node.init)
    for (const value of printedBy(node)) printed.push(bare(value))
  })
  // A function's source is text that the program wrote, as when it is sent to a browser.
  for (const value of printed) {
    const source = isFunctionExpression(value) ? value : functions.get(dottedName(value))
    if (source) literals.push(text.slice(source.start, source.end))
  }
  const words = WORDS.filter((word) => literals.some((literal) => literal.includes(word)))
  return words.length > 0 ? { words } : undefined
}

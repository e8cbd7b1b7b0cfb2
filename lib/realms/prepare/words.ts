// Where a program may mean to write one of the words that JavaScript prints for a missing or mistyped value.
import type { CheckFacts } from './contract.js'
import { TestedValues } from './tested.js'
import { bare, dottedName, isFunctionExpression, methodName, type Node } from './tree.js'

/** Those of csrc/checks/words.c. */
const WORD = /undefined|NaN|\[object \w+\]|Invalid Date|Infinity|∞|\[native code\]|null/g
/** More than the core compares on each side of a word. */
const MARGIN = 16
const MAX_PHRASES = 1000
/** What such a program unpacks is in no reply that the gate can read. */
const DECODES =
  /\b(?:atob|TextDecoder|DecompressionStream|unzip|from(?:Base64|Hex|CharCode)|decodeURI\w*)\b|Buffer\.from\([^\n]*,\s*['"`](?:base64|hex)/
const CUTS_TEXT = /\.(?:split|match(?:All)?|exec|replace(?:All)?|substr(?:ing)?)\(|\bparse(?:Csv|Xml|Yaml)\b/

/** The text that a node brings into the program. */
function textsOf(node: Node): string[] {
  if (node.type === 'StringLiteral') return [node.value]
  if (node.type === 'RegExpLiteral') return [node.pattern]
  if (node.type === 'UnaryExpression') return node.operator === 'typeof' ? ['undefined'] : []
  if (node.type === 'ObjectProperty')
    return node.computed ? [] : [node.key.type === 'StringLiteral' ? node.key.value : dottedName(node.key)]
  // As in `String(NaN)`.
  const constants = printedBy(node)
    .map((value) => dottedName(bare(value)))
    .filter((name) => /^(?:undefined|NaN|Infinity)$/.test(name))
  if (node.type === 'TemplateLiteral')
    return constants.concat(node.quasis.map(({ value }) => value.cooked ?? value.raw))
  if (node.type !== 'CallExpression' || constants.length > 0) return constants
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
  const tested = new TestedValues(program)
  const texts = tested.nodes.flatMap((node) => {
    const own = textsOf(node).filter((each) => each.search(WORD) >= 0)
    return own.length > 0 && !tested.has(node) ? own : []
  })
  for (const { start, end } of printedFunctions(tested.nodes)) texts.push(text.slice(start, end))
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
  if (CUTS_TEXT.test(text)) facts.cutsText = 'anywhere'
  else if (text.includes('.slice(')) facts.cutsText = 'ends'
  const phrases = text.search(WORD) >= 0 || /typeof|stringify/.test(text) ? findPhrases(text, program) : []
  if (phrases.length > 0) facts.phrases = JSON.stringify(phrases)
  return facts
}

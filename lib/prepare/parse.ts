// Parses the body of a program: a sloppy script in which `return`, `await`, `import` and `export` may all stand.
import { parse, parseExpression, type ParserOptions } from '@babel/parser'
import { Refusal } from './draft.js'
import { explain, isParserError, type ParserError } from './syntax-errors.js'
import type { Node } from './tree.js'

const OPTIONS: ParserOptions = {
  sourceType: 'script',
  plugins: ['typescript'],
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowUndeclaredExports: true,
  createParenthesizedExpressions: true,
  attachComment: false,
}

/** Complaints about types alone. Types are not checked, so these do not stop a program either. */
const TYPE_COMPLAINTS = new Set([
  'DeclareClassFieldHasInitializer',
  'DuplicateExport',
  'EmptyTypeArguments',
  'EmptyTypeParameters',
  'InitializerNotAllowedInAmbientContext',
  'InvalidModifiersOrder',
  'NonAbstractClassHasAbstractMethod',
  'OptionalTypeBeforeRequired',
  'OverrideNotInSubClass',
  'PatternIsOptional',
  'PrivateElementHasAccessibility',
  'SetAccesorCannotHaveReturnType',
  'UnexpectedReadonly',
])

function isAboutTypes({ reasonCode, details }: ParserError, text: string): boolean {
  if (reasonCode !== 'VarRedeclaration') return TYPE_COMPLAINTS.has(reasonCode)
  // If two values clash after all, the engine says so.
  const typeNames = text.matchAll(/\b(?:type|interface|declare\s+\w+)\s+(?=([\w$]+))/g)
  for (const [, name] of typeNames) if (name === details?.identifierName) return true
  return false
}

function parseStatements(text: string): Node<'File'> {
  try {
    return parse(text, OPTIONS) as unknown as Node<'File'>
  } catch (error) {
    if (!isParserError(error) || !isAboutTypes(error, text)) throw error
    const file = parse(text, { ...OPTIONS, errorRecovery: true })
    const cleared = new Set<string | undefined>()
    for (const complaint of file.errors as unknown as ParserError[]) {
      const key = `${complaint.reasonCode} ${complaint.details?.identifierName}`
      if (!cleared.has(key) && !isAboutTypes(complaint, text)) throw complaint
      cleared.add(key)
    }
    return file as unknown as Node<'File'>
  }
}

/** The text from `start` to the end as an expression statement, or the error that it is none. */
function parseLastExpression(text: string, start: number): Node<'ExpressionStatement'> {
  const code = text.slice(start).trimEnd().replace(/;$/, '')
  const expression = parseExpression(code, { ...OPTIONS, startIndex: start }) as unknown as Node
  return {
    type: 'ExpressionStatement',
    expression,
    start,
    end: expression.end,
  } as Node<'ExpressionStatement'>
}

/** Where an object literal or a nameless function that stands as a statement, and so caused the error, may start. */
function startOfStrandedExpression(text: string, errorOffset: number): number {
  const before = text.slice(Math.max(0, errorOffset - 40), errorOffset)
  const head = /\b(?:async +)?function\s*$/.exec(before)
  if (head) return errorOffset - head[0].length
  const brace = text.lastIndexOf('\n{', errorOffset)
  return brace === -1 ? text.search(/(?<!\S)\{/) : brace + 1
}

/** Runs a parse that is only a guess. */
function attempt<Result>(guess: () => Result): Result | undefined {
  try {
    return guess()
  } catch (error) {
    if (isParserError(error)) return undefined
    throw error
  }
}

/** A closing `{ total, count }` is a block to the grammar, and an object to its author. */
function readLastBlockAsObject(text: string, { body }: Node<'Program'>): void {
  const index = body.findLastIndex((statement) => statement.type !== 'EmptyStatement')
  const block = body[index]
  if (block?.type !== 'BlockStatement' || block.body.length !== 1) return
  body[index] = attempt(() => parseLastExpression(text.slice(0, block.end), block.start)) ?? block
}

export function parseProgram(text: string): Node<'File'> | Refusal {
  try {
    const file = parseStatements(text)
    readLastBlockAsObject(text, file.program)
    return file
  } catch (error) {
    if (!isParserError(error)) throw error
    const start = startOfStrandedExpression(text, error.pos)
    if (start === -1) return explain(error, text)
    const repaired = attempt(() => {
      const file = parseStatements(text.slice(0, start))
      file.program.body.push(parseLastExpression(text, start))
      return file
    })
    return repaired ?? explain(error, text)
  }
}

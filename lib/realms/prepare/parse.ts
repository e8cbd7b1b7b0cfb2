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

/**
 * A type may share its name with anything. If two values clash after all, the engine says so. `import.meta` is
 * refused later, unless it stands in an entry guard.
 */
function toleranceTest(text: string): (error: ParserError) => boolean {
  const matches = text.matchAll(/\b(?:type|interface|declare\s+\w+)\s+(?=([\w$]+))/g)
  const typeNames = new Set(Array.from(matches, (match) => match[1]))
  return ({ reasonCode, details }) =>
    reasonCode === 'VarRedeclaration'
      ? typeNames.has(details?.identifierName)
      : TYPE_COMPLAINTS.has(reasonCode) || reasonCode === 'ImportMetaOutsideModule'
}

function parseStatements(text: string): Node<'File'> {
  try {
    return parse(text, OPTIONS) as unknown as Node<'File'>
  } catch (error) {
    const isTolerated = toleranceTest(text)
    if (!isParserError(error) || !isTolerated(error)) throw error
    const file = parse(text, { ...OPTIONS, errorRecovery: true })
    const fault = (file.errors as unknown as ParserError[]).find((complaint) => !isTolerated(complaint))
    if (fault) throw fault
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

function attempt<Result>(parsing: () => Result): Result | ParserError {
  try {
    return parsing()
  } catch (error) {
    if (isParserError(error)) return error
    throw error
  }
}

/** A closing `{ total, count }` is a block to the grammar, and an object to its author. */
function readLastBlockAsObject(text: string, { body }: Node<'Program'>): void {
  const index = body.findLastIndex((statement) => statement.type !== 'EmptyStatement')
  const block = body[index]
  if (block?.type !== 'BlockStatement' || block.body.length !== 1) return
  const object = attempt(() => parseLastExpression(text.slice(0, block.end), block.start))
  if (!isParserError(object)) body[index] = object
}

export function parseProgram(text: string): Node<'File'> | Refusal {
  const file = attempt(() => parseStatements(text))
  if (!isParserError(file)) {
    readLastBlockAsObject(text, file.program)
    return file
  }
  const start = startOfStrandedExpression(text, file.pos)
  const head = start === -1 ? file : attempt(() => parseStatements(text.slice(0, start)))
  if (isParserError(head)) return explain(file, text)
  const last = attempt(() => parseLastExpression(text, start))
  if (isParserError(last)) {
    const gotFurther = last.pos > file.pos && last.reasonCode !== 'ParseExpressionExpectsEOF'
    return explain(gotFurther ? last : file, text)
  }
  head.program.body.push(last)
  return head
}

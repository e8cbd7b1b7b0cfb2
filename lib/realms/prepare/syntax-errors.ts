// Turns the parser's errors into messages from which a program can be repaired.
import { Refusal } from './draft.js'
import { endOfWord } from './text.js'

export interface ParserError extends Error {
  reasonCode: string
  pos: number
  missingPlugin?: string[]
  details?: { identifierName?: string }
}

export const MISPLACED_AWAIT =
  '`await` is only valid in async functions and at the top level. Mark the enclosing function `async`; ' +
  'for a callback, write `await Promise.all(items.map(async (item) => ...))` or use a for...of loop.'
export const NO_USING = '`using` declarations are not supported. Use `const`, and clean up in try/finally.'
export const NO_IMPORT_META =
  '`import.meta` is not available: the program is not a module and has no file. Remove it.'
const NO_DECORATORS =
  'Decorators are not supported. Call the wrapping function yourself: `const f = wrap(g)`.'
const NO_ACCESSOR = '`accessor` fields are not supported. Use a plain field, or a getter and a setter.'
const NO_JSX = 'JSX is not supported. Build a string or a plain object instead.'
const NO_PYTHON = 'The program must be TypeScript or JavaScript, not Python.'
const ESCAPED_TWICE =
  'A backslash stands outside any string, so the program seems to have been escaped twice. ' +
  'Send real line breaks and plain quotes.'

const JSX_TAG = /<\/(?:[A-Za-z][\w.]*)?>|<[A-Za-z][^<>]*\/>|(?:[=(]|=>|return)\s*<[A-Za-z][\w.]* [\w-]+=/
const PYTHON = /^\s*(?:(?:async )?def \w+\(|from [\w.]+ import |for \w+ in .*:\s*$|# )/

export function isParserError(error: unknown): error is ParserError {
  return typeof error === 'object' && error !== null && 'reasonCode' in error
}

/** The error's line, and no more of it than a hint needs. */
function lineAround(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - 200), offset)
  return before.slice(before.lastIndexOf('\n') + 1) + (text.slice(offset, offset + 200).split('\n')[0] ?? '')
}

function adviceFor({ reasonCode, missingPlugin = [] }: ParserError): string | undefined {
  if (reasonCode === 'AwaitNotInAsyncContext') return MISPLACED_AWAIT
  if (reasonCode === 'UnexpectedUsingDeclaration') return NO_USING
  if (missingPlugin.includes('decoratorAutoAccessors')) return NO_ACCESSOR
  if (missingPlugin.includes('decorators')) return NO_DECORATORS
  if (missingPlugin.length > 0) return 'This proposed syntax is not supported. Use standard TypeScript.'
  return undefined
}

export function explain(error: ParserError, text: string): Refusal {
  const { pos, reasonCode } = error
  const advice = adviceFor(error)
  if (advice) return new Refusal(advice, pos)

  if (reasonCode === 'MissingUnicodeEscape' && /[nrt"'`]/.test(text.charAt(pos)))
    return new Refusal(ESCAPED_TWICE, pos - 1)

  const awaited = /\bawait\s*$/.exec(text.slice(Math.max(0, pos - 40), pos))
  if (awaited && /^\s*[\w$]/.test(text.slice(pos)))
    return new Refusal(MISPLACED_AWAIT, pos - awaited[0].length)

  let message = error.message.replace(/\.? \(\d+:\d+\)$/, '')
  if (reasonCode === 'UnexpectedToken') {
    const end = text.trimEnd().length
    if (pos >= end) return new Refusal(`${message.replace('token', 'end of the program')}.`, end)
    const word = text.slice(pos, Math.min(endOfWord(text, pos), pos + 40))
    message = message.replace('token', () => `token '${word || text.charAt(pos)}'`)
  }
  // The character may be invisible, or look just like the right one.
  const code = message.startsWith('Unexpected character') ? (text.codePointAt(pos) ?? 0) : 0
  if (code > 0x7e)
    message += ` (U+${code.toString(16).toUpperCase().padStart(4, '0')}). Use plain ASCII outside strings`
  if (!/[.?]$/.test(message)) message += '.'
  const line = lineAround(text, pos)
  if (JSX_TAG.test(line)) message += ` ${NO_JSX}`
  else if (PYTHON.test(line)) message += ` ${NO_PYTHON}`
  return new Refusal(message, pos)
}

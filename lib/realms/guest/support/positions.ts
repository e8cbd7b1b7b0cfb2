// From a position in the prepared code, or a stack, to a position in the program as it was given.
import { isError } from '../../../values/kinds.js'
import { type ColumnShift, WRAPPER_HEAD } from '../../prepare/contract.js'
import { type CallSite, findMention } from '../call-site.js'
import { PROGRAM_FILE } from '../contract.js'

export interface Position {
  line: number
  column?: number
}

/** `column` is 0 when unknown. Undefined for a position in the wrapper's head. */
export function toSourcePosition(
  line: number,
  codeColumn: number,
  shifts: ColumnShift[] = [],
): Position | undefined {
  if (!(line >= 1)) return undefined
  if (!(codeColumn >= 1)) return { line }
  const column = line === 1 ? codeColumn - WRAPPER_HEAD.length : codeColumn
  if (column < 1) return undefined
  let delta = 0
  for (let index = 0; index < shifts.length; index++) {
    const shift = shifts[index] as ColumnShift
    if (shift[0] === line && shift[1] <= column) delta = shift[2]
  }
  return { line, column: column + delta >= 1 ? column + delta : 1 }
}

/** V8 formats a stack when it is first read, with the program's `prepareStackTrace` if there is one. */
export function stackOf(error: object): string {
  const { prepareStackTrace } = Error
  try {
    if (prepareStackTrace !== undefined) Reflect.set(Error, 'prepareStackTrace', undefined)
    const { stack } = error as Error
    return typeof stack === 'string' ? stack : ''
  } catch {
    return ''
  } finally {
    if (prepareStackTrace !== undefined) Reflect.set(Error, 'prepareStackTrace', prepareStackTrace)
  }
}

/** QuickJS, unlike V8, starts an error's stack inside the constructors of its own classes. */
export function withoutConstructors(stack: string, error: object): string {
  let rest = stack
  const classes: string[] = []
  for (let at: unknown = error; (at = Object.getPrototypeOf(at)) !== null;)
    classes.unshift((at as object).constructor?.name)
  for (const name of classes)
    if (rest.startsWith(`    at ${name} (`)) rest = rest.slice(rest.indexOf('\n') + 1)
  return rest
}

/**
 * The innermost frame in the program. V8 and QuickJS both write a frame as `at name (file:line:column)`. V8 puts the
 * message first, which may quote another stack. No regex is used, as the program may have changed how they work.
 */
export function positionIn(stack: string, message: string, shifts?: ColumnShift[]): Position | undefined {
  const marker = `${PROGRAM_FILE}:`
  const messageAt = message.includes(marker) ? stack.indexOf(message) : -1
  let at = messageAt < 0 ? 0 : messageAt + message.length
  while ((at = stack.indexOf(marker, at)) >= 0) {
    at += marker.length
    const line = Number.parseInt(stack.slice(at, at + 10), 10)
    at += `${line}`.length
    const column = stack[at] === ':' ? Number.parseInt(stack.slice(at + 1, at + 11), 10) : 0
    const position = toSourcePosition(line, column, shifts)
    if (position !== undefined) return position
  }
  return undefined
}

/** The frames of a call's trace, then one for where the text first names the tool, in case they miss the program. */
export function framesOf({ name, trace }: CallSite, source: string): string {
  const stack = trace === undefined ? '' : stackOf(trace)
  const traced = stack.startsWith('Error') ? stack.slice('Error'.length) : stack && `\n${stack.trimEnd()}`
  const offset = traced.includes(`${PROGRAM_FILE}:`) ? -1 : findMention(source, name, 0)
  return offset < 0 ? traced : traced + frameAt(source, offset)
}

/**
 * A thrown string or plain object has no stack. This gives a frame for the one `throw` or `reject` that spells
 * out its start, or else for the only statement that can have thrown it.
 */
export function frameOfLiteralThrow(thrown: unknown, source: string): string {
  const isSource = ([, text, key]: RegExpMatchArray): boolean =>
    text === undefined
      ? typeof thrown === 'object' && thrown !== null && Object.hasOwn(thrown, key as string)
      : typeof thrown === 'string' && thrown.startsWith(text)
  const matches = [
    ...source.matchAll(/\b(?:throw|reject\()\s*(?:["'`]([^"'`$\\\n]*)|\{\s*["']?([\w$]+))/g),
  ].filter(isSource)
  if (matches.length === 0 && !isError(thrown) && !/\b(?:reject|new Promise|abort)\b/.test(source))
    matches.push(...source.matchAll(/\bthrow\b(?!\s*new \w*Error\b)/g))
  return matches.length === 1 ? frameAt(source, matches[0]?.index ?? 0) : ''
}

function frameAt(source: string, offset: number): string {
  let line = 1
  // A function's text starts after the parenthesis that the script starts with.
  let lineStart = -1
  for (let at = 0; at < offset; at++) {
    const code = source.charCodeAt(at)
    if (code === 0x0a || code === 0x2028 || code === 0x2029 || (code === 0x0d && source[at + 1] !== '\n')) {
      line++
      lineStart = at + 1
    }
  }
  return `\n    at ${PROGRAM_FILE}:${line}:${offset - lineStart + 1}`
}

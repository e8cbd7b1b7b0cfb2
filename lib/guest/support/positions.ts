// From a position in the prepared code, or a stack, to a position in the program as it was given.
import { type ColumnShift, WRAPPER_LINES } from '../../prepare/contract.js'
import { PROGRAM_FILE } from '../contract.js'

export interface Position {
  line: number
  column?: number
}

/** `column` is 0 when unknown. Undefined for a position in the wrapper. */
export function toSourcePosition(
  codeLine: number,
  column: number,
  shifts: ColumnShift[] = [],
): Position | undefined {
  const line = codeLine - WRAPPER_LINES
  if (!(line >= 1)) return undefined
  if (!(column >= 1)) return { line }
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

// An error as data: its name, its message and its plain fields, never its stack.
import { isError, isPlainObject, isTypedArray, tagOf } from './kinds.js'

/** An error often holds on to a request or a socket. What is larger or deeper than this is not a plain field. */
const MAX_FIELD_VALUES = 10_000
const MAX_FIELD_DEPTH = 32

export interface ErrorFields {
  name: string
  message: string
  [field: string]: unknown
}

/** What programs and the run itself decide by. */
const KEY_FIELDS = [
  'status',
  'statusCode',
  'code',
  'retryable',
  'retryAfterMs',
  'unknownOutcome',
  'cause',
  'errors',
]

function isPlainData(value: unknown, above: readonly unknown[], budget: { values: number }): boolean {
  if (--budget.values < 0) return false
  if (typeof value !== 'object' || value === null)
    return typeof value !== 'function' && typeof value !== 'symbol'
  if (above.length > MAX_FIELD_DEPTH || above.includes(value)) return false
  const tag = tagOf(value)
  if (tag === 'Date' || tag === 'URL' || tag === 'RegExp') return true
  if (isTypedArray(value)) return (budget.values -= value.length) >= 0
  if (isError(value)) return true
  const isCollection = Array.isArray(value) || tag === 'Map' || tag === 'Set'
  if (!isCollection && !isPlainObject(value)) return false
  const path = [...above, value]
  for (const inner of isCollection ? (value as Iterable<unknown>) : Object.values(value))
    if (!isPlainData(inner, path, budget)) return false
  return true
}

export function read(object: object, key: string): unknown {
  try {
    return (object as Record<string, unknown>)[key]
  } catch {
    return undefined
  }
}

function isPlainField(value: unknown, error: object, budget = { values: MAX_FIELD_VALUES }): boolean {
  try {
    return isPlainData(value, [error], budget)
  } catch {
    return false
  }
}

/** Libraries sometimes put a response's body in `message`. */
function textOf(message: unknown, error: object): string {
  try {
    return message !== null && isPlainField(message, error) ? (JSON.stringify(message) ?? '') : ''
  } catch {
    return ''
  }
}

function keysOf(error: object, max: number): string[] {
  try {
    const keys = Object.keys(error)
    const kept = keys.filter((key, index) => index < max || KEY_FIELDS.includes(key))
    // The language makes the first two non-enumerable, and a class may have a getter for the third.
    for (const key of ['cause', 'errors', 'status']) if (key in error && !kept.includes(key)) kept.push(key)
    return kept
  } catch {
    return KEY_FIELDS
  }
}

/** `checked` counts the values that were looked at. A field `isLarge` when all of those were plain. */
type OnLeftOut = (key: string, checked: number, isLarge: boolean) => void

/** A subclass that sets no name of its own is still named `Error`, as in the language. */
export function errorFields(error: object, onLeftOut?: OnLeftOut, maxFields = Infinity): ErrorFields {
  const name = read(error, 'name')
  const message = read(error, 'message')
  const fields = Object.create(null) as ErrorFields
  fields.name = typeof name === 'string' && name !== '' ? name : 'Error'
  fields.message = typeof message === 'string' ? message : textOf(message, error)
  for (const key of keysOf(error, maxFields)) {
    if (key === 'name' || key === 'message' || key === 'stack') continue
    const value = read(error, key)
    const budget = { values: MAX_FIELD_VALUES }
    if (isPlainField(value, error, budget)) fields[key] = value
    else onLeftOut?.(key, MAX_FIELD_VALUES - Math.max(budget.values, 0), budget.values < 0)
  }
  return fields
}

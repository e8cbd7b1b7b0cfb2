// Refuses a reply for its size, before anything has copied it.
import { namedError } from '../base/objects.js'
import { isPlainObject } from '../values/kinds.js'

/** A validator may strip fields, and so bring a reply that is somewhat too large within its limit. */
const FAR = 4
/** As in `{ data: { rows } }`. */
const MAX_WRAPPERS = 2

export function tooLarge(name: string, maxBytes: number): Error {
  return namedError('LimitError', `${name} has more than limits.maxToolResultBytes (${maxBytes})`)
}

/**
 * For use ahead of a validator, which would copy the whole reply. Counts only texts, lists and their rows' own fields,
 * since anything deeper may be shared between rows.
 */
export function isFarPast(reply: unknown, maxLength: number): boolean {
  let room = FAR * maxLength
  function count(value: unknown, wrappersLeft: number): void {
    room -= typeof value === 'string' ? value.length : 1
    if (typeof value !== 'object' || value === null || wrappersLeft < 0) return
    if (Array.isArray(value)) {
      for (let at = 0; at < value.length && room >= 0; at++) count(value[at], wrappersLeft > 0 ? 0 : -1)
    } else if (isPlainObject(value)) {
      for (const key in value) {
        room -= key.length + 4
        count((value as Record<string, unknown>)[key], wrappersLeft - 1)
      }
    }
  }
  count(reply, MAX_WRAPPERS + 1)
  return room < 0
}

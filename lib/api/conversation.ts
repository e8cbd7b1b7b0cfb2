// Checks what a config's `conversation` gave. It fails closed, since a missing part would merge tenants.
import type { Fields } from '../base/objects.js'
import { describeValue } from '../base/options.js'

/** What a template makes of a missing value, or of an object. */
const NO_NAME = /undefined|\[object \w+\]/
/** What JSON, arithmetic or `join` make of one. A real name may look the same. */
const DOUBTFUL = /(?<![\p{L}\d])(null|NaN)(?![\p{L}\d])|^[:|]|[:|]$/u

function isWhole(part: unknown, context: Fields): part is string | number | bigint {
  if (typeof part !== 'string') return typeof part === 'bigint' || Number.isFinite(part)
  if (part.trim() === '' || NO_NAME.test(part)) return false
  if (!DOUBTFUL.test(part)) return true
  // A name that the application passed as it is, such as "jo.null@example.com", was not made from a missing value.
  const names = Object.values(context).filter(
    (value): value is string => typeof value === 'string' && /\p{L}/u.test(value.replace(/null|NaN/g, '')),
  )
  const made = names
    .filter((name) => DOUBTFUL.test(name))
    .reduce((rest, name) => rest.replaceAll(name, 'name'), part)
  return !DOUBTFUL.test(made)
}

/** The string under which a conversation is stored. A list's is its JSON, so no two lists share one. */
export function conversationName(owner: string, given: unknown, context: Fields): string {
  const refuse = (what: string): TypeError =>
    new TypeError(
      `${owner}: \`conversation\` gave ${what}, so callers could not be kept apart, and this call was refused. ` +
        'It must return a string, or a list of strings and numbers, with no part missing. ' +
        `The context has: ${Object.keys(context).join(', ') || 'no fields'}`,
    )
  if (!Array.isArray(given)) {
    if (isWhole(given, context)) return String(given)
    throw refuse(given instanceof Promise ? 'a promise' : describeValue(given))
  }
  if (given.length === 0) throw refuse('an empty list')
  const parts = Array.from(given as unknown[], (part, at) => {
    if (!isWhole(part, context)) throw refuse(`a list whose part ${at + 1} is ${describeValue(part)}`)
    return typeof part === 'string' ? JSON.stringify(part) : String(part)
  })
  return `[${parts.join(',')}]`
}

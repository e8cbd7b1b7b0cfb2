// Values as JSON, on the host, by the rules that the guest follows too.
import { rejectPromise, rules } from './rules.js'
import { cutCopy, CUTS, MAX_ERROR_BYTES } from './thrown.js'
import { type Place, type SerializeHooks, startWalk, visit } from './walk.js'

export { ValueLimitError } from './rules.js'
export type { SerializeHooks } from './walk.js'

const { stringify } = JSON
const getRules = () => rules
const NO_HOOKS: SerializeHooks = {}

/**
 * Undefined only for `undefined`. Throws a TypeError for a cycle, a promise or a bare function, a `ValueLimitError`
 * for a value too deep or too large, and whatever a getter or `toJSON` throws.
 */
export function serialize(value: unknown, hooks: SerializeHooks = NO_HOOKS): string | undefined {
  const walk = startWalk(getRules, hooks)
  let promised: Place | undefined
  // Nobody else will await these, and one that rejected unhandled would end the process.
  walk.defer = (promise, place) => {
    promise.catch(() => {})
    promised ??= place
  }
  const plain = visit(walk, value, '', undefined)
  // The walk measures only objects, and a long text would be copied before anyone refused it.
  if (walk.room < 0) rules.refuse(walk, 'size', { value: {}, key: '', parent: undefined })
  if (promised) rejectPromise(walk, promised)
  return stringify(plain)
}

/** `{name, message, ...plainFields}` for anything that was thrown, in at most 256 KiB. Never throws. */
export function serializeError(thrown: unknown): string {
  const toJson = (data: unknown): string => serialize(data, { maxLength: MAX_ERROR_BYTES }) as string
  for (const cut of CUTS) {
    try {
      const json = toJson(cutCopy(thrown, cut, toJson))
      if (new TextEncoder().encode(json).length <= MAX_ERROR_BYTES) return json
    } catch {
      // Too large, or unreadable in a part that the next cut may leave out.
    }
  }
  return '{"name":"Error","message":"A value that cannot be read was thrown"}'
}

// Values as JSON, by the same rules in the guest and on the host. It uses nothing but the language.
import { errorFields } from './error-fields.js'
import { isError } from './kinds.js'
import { rules } from './rules.js'
import { type SerializeHooks, startWalk, visit } from './walk.js'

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
  return stringify(visit(startWalk(getRules, hooks), value, '', undefined))
}

function describeThrown(thrown: unknown): object {
  if (typeof thrown !== 'object' || thrown === null) return { name: 'Error', message: String(thrown) }
  const fields = Array.isArray(thrown) ? { name: 'Error', message: '' } : errorFields(thrown)
  if (fields.message === '' && !isError(thrown)) {
    const data = Array.isArray(thrown)
      ? thrown
      : { ...fields, name: (thrown as Error).name, message: undefined }
    fields.message = serialize(data) ?? ''
  }
  return fields
}

/** `{name, message, ...plainFields}` for anything that was thrown. Never throws. */
export function serializeError(thrown: unknown): string {
  try {
    return serialize(describeThrown(thrown)) as string
  } catch {
    try {
      const { name, message } = errorFields(thrown as object)
      return stringify({ __proto__: null, name, message })
    } catch {
      return '{"name":"Error","message":"A value that cannot be read was thrown"}'
    }
  }
}

// An `enum` whose members are not of its schema's `type` would admit no value at all. YAML without quotes makes many.
import { type Fields, isObject } from '../../base/objects.js'
import { kindsOf } from '../../base/schema-document.js'

function isOfKind(value: unknown, kind: unknown): boolean {
  if (kind === 'integer') return Number.isInteger(value)
  if (kind === 'array') return Array.isArray(value)
  if (kind === 'object') return isObject(value)
  return kind === (value === null ? 'null' : typeof value)
}

/** The value with or without quotes, if that makes it one of `kinds`. */
function respelled(value: unknown, kinds: unknown[]): unknown {
  if (typeof value === 'object' || kinds.some((kind) => isOfKind(value, kind))) return value
  const text = String(value as string)
  const unquoted = /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : Number(text)
  const isExact = typeof unquoted === 'boolean' || String(unquoted) === text
  if (isExact && kinds.some((kind) => isOfKind(unquoted, kind))) return unquoted
  return kinds.includes('string') ? text : value
}

/** Changes `schema`, a converted one, and gives it back. */
export function mendEnum(schema: Fields): Fields {
  const members = 'const' in schema ? [schema.const] : schema.enum
  if (!Array.isArray(members)) return schema
  if (members.length === 0) delete schema.enum
  const kinds = kindsOf(schema)
  if (members.length === 0 || kinds.length === 0) return schema
  if (kinds.join() === 'array' && !('const' in schema) && !members.some(Array.isArray)) {
    // It was meant for the items.
    schema.items = mendEnum({ enum: members, ...(isObject(schema.items) && schema.items) })
    delete schema.enum
    return schema
  }
  const mended = [...new Set(members.map((member) => respelled(member, kinds)))]
  if ('const' in schema) schema.const = mended[0]
  else schema.enum = mended
  if (schema.default !== undefined) schema.default = respelled(schema.default, kinds)
  // Words under `type: integer`: the list says more than the type does.
  if (mended.some((member) => member !== null && !kinds.some((kind) => isOfKind(member, kind))))
    delete schema.type
  return schema
}

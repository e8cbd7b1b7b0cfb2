// Finds the decimal strings in a call's arguments that stand for integers. The core lets them pass a lenient schema.
import type { JsonSchema } from '../../base/json-schema.js'
import {
  entriesOf,
  isSchemaObject,
  kindsOf,
  listOf,
  SchemaDocument,
  type SchemaObject,
} from '../../base/schema-document.js'
import { isLongInteger } from './exact-json.js'

const DIGITS = /^(?:0|-?[1-9]\d*)$/

/** The schemas, and all that references and combinators join to them. */
function joined(schemas: unknown[], document: SchemaDocument): SchemaObject[] {
  const found = new Set(schemas.filter(isSchemaObject))
  for (const schema of found) {
    const { allOf, anyOf, oneOf } = schema
    const parts = [document.targetOf(schema)?.schema, schema.then, schema.else]
    for (const part of parts.concat(listOf(allOf), listOf(anyOf), listOf(oneOf))) {
      if (isSchemaObject(part)) found.add(part)
    }
  }
  return [...found]
}

function schemasOfChild(schema: SchemaObject, key: string | number): unknown[] {
  const { items, prefixItems = items, additionalItems, properties, patternProperties } = schema
  if (typeof key === 'number')
    return [listOf(prefixItems)[key] ?? (Array.isArray(items) ? additionalItems : items)]
  if (isSchemaObject(properties) && Object.hasOwn(properties, key)) return [properties[key]]
  // Which pattern fits is not worked out: matching on the host's thread has no deadline.
  return [schema.additionalProperties, ...entriesOf(patternProperties).map(([, child]) => child)]
}

/** Where a string is allowed too, it is what the program sent. */
function standsForInteger(text: string, schemas: SchemaObject[]): boolean {
  const kinds = schemas.flatMap((schema) => {
    const listed = schema.const === undefined ? listOf(schema.enum) : [schema.const]
    if (listed.length === 0) return kindsOf(schema)
    return listed.includes(text) ? ['string'] : listed.includes(Number(text)) ? ['integer'] : []
  })
  if (kinds.includes('string')) return false
  return kinds.includes('integer') || (kinds.includes('number') && isLongInteger(text))
}

/**
 * A copy of `value` in which each decimal string at an integer's place in `schema` is a number, or past 2^53 what
 * `long` makes of it. Without such a string it is `value` itself, and the schema is not read.
 */
export function withIntegers(
  value: unknown,
  schema: JsonSchema | undefined,
  long: (digits: string) => unknown = BigInt,
): unknown {
  const document = new SchemaDocument(schema ?? true)

  function convert(part: unknown, schemasHere: () => SchemaObject[]): unknown {
    if (typeof part === 'bigint') return convert(String(part), schemasHere)
    if (typeof part === 'string') {
      if (!DIGITS.test(part) || !standsForInteger(part, schemasHere())) return part
      return isLongInteger(part) ? long(part) : Number(part)
    }
    if (typeof part !== 'object' || part === null) return part
    let known: SchemaObject[] | undefined
    let isChanged = false
    const entries = Object.entries(part).map(([key, child]): [string, unknown] => {
      const step = Array.isArray(part) ? Number(key) : key
      const converted = convert(child, () =>
        joined(
          (known ??= schemasHere()).flatMap((parent) => schemasOfChild(parent, step)),
          document,
        ),
      )
      isChanged ||= converted !== child
      return [key, converted]
    })
    if (!isChanged) return part
    return Array.isArray(part) ? entries.map(([, child]) => child) : Object.fromEntries(entries)
  }

  return convert(value, () => joined([schema], document))
}

// A saved program's `input`, held against its schema.
import { LRUCache } from 'lru-cache'
import type { JsonSchema } from '../base/json-schema.js'
import { type Fields, isObject } from '../base/objects.js'
import { entriesOf } from '../base/schema-document.js'
import { coreCheck } from '../tools/core-check.js'

/** By the schema's JSON, since each load of a program gives a new object. */
const checks = new LRUCache<string, (value: unknown) => string | undefined>({ max: 64 })

/** Undefined if the schema admits it. Throws for a schema that is broken. */
export function problemWithInput(schema: JsonSchema | undefined, input: unknown): string | undefined {
  if (schema === undefined) return undefined
  const json = JSON.stringify(schema)
  if (!checks.has(json)) checks.set(json, coreCheck('input', schema))
  return checks.get(json)!(input)
}

/** The defaults of the fields that `input` lacks. */
export function defaultsFor(schema: JsonSchema | undefined, input: unknown): Fields {
  if (!isObject(schema) || !isObject(input)) return {}
  const defaults = entriesOf(schema.properties).flatMap(([key, property]) =>
    isObject(property) && 'default' in property && !Object.hasOwn(input, key)
      ? [[key, property.default] as const]
      : [],
  )
  return Object.fromEntries(defaults)
}

export function withDefaults(schema: JsonSchema | undefined, input: unknown): unknown {
  return isObject(input) ? { ...defaultsFor(schema, input), ...input } : input
}

// Any schema that a tool may have, as JSON Schema plus the schema's own validator.
import type { JsonSchema } from '../../base/json-schema.js'
import { andThen, type Fields, isObject, isThenable, messageOf } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import { convertArktype } from './arktype.js'
import { Reviver } from './revive.js'
import { Conversion, REVIVE, type SchemaNode, type Side } from './stand-ins.js'
import type { SchemaIssue, SchemaVerdict, StandardSchema } from './standard-schema.js'
import { convertValibot } from './valibot.js'
import { convertZod3 } from './zod3.js'
import { convertZod4 } from './zod4.js'

export type Validator = (value: unknown) => SchemaVerdict | PromiseLike<SchemaVerdict>

export interface ReadSchema {
  /** A copy, which later changes to the original do not reach. */
  json: JsonSchema
  /** Absent for a plain JSON Schema, on which the core's verdict is final. */
  validate?: Validator
  /** Present when the validator wants values that JSON lacks. */
  reviver?: Reviver
}

type Converter = (schema: never, conversion: never) => SchemaNode
type SafeParse = (value: unknown) => Parsed | PromiseLike<Parsed>
type Parsed = { success: true; data?: unknown; value?: unknown } | { success: false; error: unknown }

const NO_ARGUMENTS = { type: 'object', additionalProperties: false }
const AI_SDK_SCHEMA = Symbol.for('vercel.ai.schema')

/** Library schemas never change, so one that many tools share is converted once. */
const converted = { input: new WeakMap<object, ReadSchema>(), output: new WeakMap<object, ReadSchema>() }

function converterFor(schema: Fields): Converter | undefined {
  if (isObject(schema._zod)) return convertZod4
  if (isObject(schema._def) && typeof schema._def.typeName === 'string') return convertZod3
  const standard = schema['~standard']
  // zod puts a `~standard` on the JSON Schemas that it writes, too.
  if (!isObject(standard) || (standard.vendor === 'zod' && '$schema' in schema)) return undefined
  if (standard.vendor === 'valibot' && schema.kind === 'schema') return convertValibot
  return standard.vendor === 'arktype' && 'toJsonSchema' in schema ? convertArktype : convertStandard
}

/** No JSON value is `undefined`, and a call without an argument sends `{}`. */
function takesNothing(schema: Fields): boolean {
  const def = (schema._def ?? schema.def ?? schema) as Fields
  return ['void', 'undefined', 'ZodVoid', 'ZodUndefined'].includes((def.typeName ?? def.type) as string)
}

function convertStandard(schema: StandardSchema, { side }: Conversion<StandardSchema>): SchemaNode {
  const { vendor, jsonSchema } = schema['~standard'] as { vendor: string; jsonSchema?: Fields }
  const convert = jsonSchema?.[side] as ((options: object) => SchemaNode) | undefined
  if (!convert) {
    throw new Error(
      `this ${vendor} schema cannot be shown to the model, as it has no ~standard.jsonSchema. ` +
        'Wrap it as a Standard JSON Schema, or give a JSON Schema',
    )
  }
  try {
    return convert.call(jsonSchema, { target: 'draft-2020-12' })
  } catch {
    return convert.call(jsonSchema, { target: 'draft-07' })
  }
}

function fromSafeParse(owner: unknown, parse: SafeParse): Validator {
  return (value) =>
    andThen(parse.call(owner, value), (parsed): SchemaVerdict => {
      if (parsed.success) return { value: 'data' in parsed ? parsed.data : parsed.value }
      const issues = isObject(parsed.error) && parsed.error.issues
      return {
        issues: Array.isArray(issues) ? (issues as SchemaIssue[]) : [{ message: messageOf(parsed.error) }],
      }
    })
}

function validatorOf(schema: Fields, runsUserCode: boolean): Validator | undefined {
  // zod's `~standard.validate` starts over when it meets a promise, which would run user code twice.
  const parse = (schema._zod ?? schema._def) && (runsUserCode ? schema.safeParseAsync : schema.safeParse)
  if (typeof parse === 'function') return fromSafeParse(schema, parse as SafeParse)
  const standard = (schema as unknown as StandardSchema)['~standard']
  return typeof standard.validate === 'function' ? (value) => standard.validate(value) : undefined
}

/** A default may be a BigInt. That is rare, and a replacer would slow every schema down. */
function schemaText(node: SchemaNode): string {
  try {
    return JSON.stringify(node)
  } catch {
    return JSON.stringify(node, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value))
  }
}

function readLibrarySchema(schema: Fields, side: Side, convert: Converter): ReadSchema {
  const conversion = new Conversion(side, convert as (schema: Fields) => SchemaNode)
  const node = conversion.root(schema)
  const validate = validatorOf(schema, conversion.runsUserCode)
  const text = schemaText(node)
  if (!text.includes(`"${REVIVE}"`)) return { json: JSON.parse(text) as JsonSchema, validate }
  const json = JSON.parse(text, (key, value: unknown) => (key === REVIVE ? undefined : value)) as JsonSchema
  return { json, validate, reviver: new Reviver(node) }
}

function copyJsonSchema(schema: unknown): JsonSchema {
  if (isThenable(schema)) throw new Error('it is a promise. Await it before set-up')
  const prototype: unknown = isObject(schema) && Object.getPrototypeOf(schema)
  if (!isObject(schema) || (prototype && Object.getPrototypeOf(prototype))) {
    throw new Error(
      `expected a JSON Schema or a Standard Schema, got ${describeValue(schema)} that is neither`,
    )
  }
  const members = [...Object.entries(schema), ...Object.entries(schema.properties ?? {})] as [
    string,
    Fields?,
  ][]
  const stray = members.find(([, member]) => member && converterFor(member))
  if (stray)
    throw new Error(
      `"${stray[0]}" is a library's schema inside a plain object. Wrap it, as in z.object({ … })`,
    )
  return JSON.parse(JSON.stringify(schema)) as JsonSchema
}

function read(schema: unknown, side: Side): ReadSchema {
  if (typeof schema === 'boolean') return { json: schema }
  if (typeof schema !== 'function' && !isObject(schema)) {
    throw new Error(`expected a JSON Schema or a Standard Schema, got ${describeValue(schema)}`)
  }
  const fields = schema as Fields
  let known = converted[side].get(fields)
  if (known) return known
  const convert = converterFor(fields)
  if (convert && side === 'input' && takesNothing(fields)) return { json: NO_ARGUMENTS }
  if (convert) {
    converted[side].set(fields, (known = readLibrarySchema(fields, side, convert)))
    return known
  }
  // The AI SDK's lazy schema.
  if (typeof schema === 'function') return read((schema as () => unknown)(), side)
  if (!(AI_SDK_SCHEMA in fields)) return { json: copyJsonSchema(fields) }
  const validate = fields.validate as SafeParse | undefined
  return { json: copyJsonSchema(fields.jsonSchema), validate: validate && fromSafeParse(fields, validate) }
}

/** Throws a TypeError that names the tool when the schema is of no use. */
export function readSchema(toolId: string, side: Side, schema: unknown): ReadSchema | undefined {
  if (schema === undefined || schema === null) return undefined
  try {
    return read(schema, side)
  } catch (cause) {
    throw new TypeError(`Tool "${toolId}" has a broken ${side} schema: ${messageOf(cause)}`, { cause })
  }
}

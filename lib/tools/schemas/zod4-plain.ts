// The JSON Schema of a zod 4 schema that is made of the commonest parts alone, as zod would write it. zod's own
// converter, which takes all others, needs several times as long, and a catalog may hold thousands.
import type { Fields } from '../values.js'
import type { SchemaNode, Side } from './stand-ins.js'

interface Check {
  check: string
  format?: string
  inclusive?: boolean
  value?: unknown
  minimum?: unknown
  maximum?: unknown
}

interface Schema {
  _zod: {
    def: Partial<Check> & {
      type: string
      checks?: { _zod: { def: Check } }[]
      shape: Record<string, Schema>
      catchall?: Schema
      element: Schema
      innerType: Schema
      entries: Fields
      defaultValue: unknown
    }
    parent?: Schema
    optin?: string
    optout?: string
    toJSONSchema?: unknown
    version?: { major: number; minor: number }
  }
}

interface Registry {
  get(schema: Schema): Fields | undefined
}

/** Also ends a cycle. */
const MAX_DEPTH = 16

function checksOf({ _zod: { def } }: Schema): Check[] {
  const checks = def.checks?.map((check) => check._zod.def) ?? []
  // A format such as `z.int()` is its own first check.
  return def.check === undefined ? checks : [def as Check, ...checks]
}

function lengthBounds(checks: Check[], least: string, most: string): SchemaNode | undefined {
  let minimum = -Infinity
  let maximum = Infinity
  for (const check of checks) {
    if (check.check === 'min_length' && Number.isFinite(check.minimum))
      minimum = Math.max(minimum, check.minimum as number)
    else if (check.check === 'max_length' && Number.isFinite(check.maximum))
      maximum = Math.min(maximum, check.maximum as number)
    else return undefined
  }
  const bounds: SchemaNode = {}
  if (minimum > -Infinity) bounds[least] = minimum
  if (maximum < Infinity) bounds[most] = maximum
  return bounds
}

function numberNode(checks: Check[]): SchemaNode | undefined {
  const node: SchemaNode = { type: 'number' }
  let [minimum, above, maximum, below] = [-Infinity, -Infinity, Infinity, Infinity]
  for (const { check, format, inclusive, value } of checks) {
    if (check === 'number_format' && format === 'safeint') {
      node.type = 'integer'
      minimum = Math.max(minimum, Number.MIN_SAFE_INTEGER)
      maximum = Math.min(maximum, Number.MAX_SAFE_INTEGER)
    } else if (typeof value !== 'number' || !Number.isFinite(value)) return undefined
    else if (check === 'greater_than' && inclusive) minimum = Math.max(minimum, value)
    else if (check === 'greater_than') above = Math.max(above, value)
    else if (check === 'less_than' && inclusive) maximum = Math.min(maximum, value)
    else if (check === 'less_than') below = Math.min(below, value)
    else return undefined
  }
  if (minimum > above) node.minimum = minimum
  else if (above > -Infinity) node.exclusiveMinimum = above
  if (maximum < below) node.maximum = maximum
  else if (below < Infinity) node.exclusiveMaximum = below
  return node
}

function objectNode({ _zod: { def } }: Schema, side: Side, depth: number): SchemaNode | undefined {
  const { shape, catchall } = def
  if (catchall && (catchall._zod.def.type !== 'never' || !hasOnlyDescription(catchall, metaOf(catchall))))
    return undefined
  const properties: SchemaNode = {}
  const required: string[] = []
  for (const key of Reflect.ownKeys(shape)) {
    if (typeof key !== 'string' || key === '__proto__') return undefined
    const member = shape[key] as Schema
    if (!(properties[key] = convert(member, side, depth + 1))) return undefined
    if ((side === 'input' ? member._zod.optin : member._zod.optout) === undefined) required.push(key)
  }
  const node: SchemaNode = { type: 'object', properties }
  if (required.length > 0) node.required = required
  if (catchall || side === 'output') node.additionalProperties = false
  return node
}

function bareNode(schema: Schema, side: Side, depth: number): SchemaNode | undefined {
  const { def } = schema._zod
  const checks = checksOf(schema)
  if (def.type === 'number') return numberNode(checks)
  if (def.type === 'string') {
    const bounds = lengthBounds(checks, 'minLength', 'maxLength')
    return bounds && { type: 'string', ...bounds }
  }
  if (def.type === 'array') {
    const bounds = lengthBounds(checks, 'minItems', 'maxItems')
    const items = bounds && convert(def.element, side, depth + 1)
    return items && Object.assign(bounds, { type: 'array', items })
  }
  if (checks.length > 0) return undefined
  if (def.type === 'boolean') return { type: 'boolean' }
  if (def.type === 'object') return objectNode(schema, side, depth)
  if (def.type !== 'enum') return undefined
  const values = Object.values(def.entries)
  const isOfTexts = values.length > 0 && values.every((value) => typeof value === 'string')
  return isOfTexts ? { type: 'string', enum: values } : undefined
}

function metaOf(schema: Schema): Fields | undefined {
  return (globalThis as { __zod_globalRegistry?: Registry }).__zod_globalRegistry?.get(schema)
}

/** zod also converts the schemas that this one was derived from, and an `id` on one of those makes a reference. */
function hasOnlyDescription(schema: Schema, meta: Fields | undefined): boolean {
  const { parent, toJSONSchema, version } = schema._zod
  // Earlier versions write some of these schemas differently.
  if (version?.major !== 4 || version.minor < 6 || toJSONSchema) return false
  for (const key in meta) if (key !== 'description' || typeof meta[key] !== 'string') return false
  return !parent || hasOnlyDescription(parent, metaOf(parent))
}

function convert(schema: Schema, side: Side, depth: number): SchemaNode | undefined {
  if (depth > MAX_DEPTH || !schema?._zod) return undefined
  const meta = metaOf(schema)
  if (!hasOnlyDescription(schema, meta)) return undefined
  const { def } = schema._zod
  if (def.type !== 'optional' && def.type !== 'default') {
    const node = bareNode(schema, side, depth)
    return node && Object.assign(node, meta)
  }
  const inner = def.checks?.length ? undefined : convert(def.innerType, side, depth + 1)
  if (!inner || (def.type === 'optional' && !meta)) return inner
  if (def.type === 'optional') return { ...meta, ...inner, ...meta }
  const value = def.defaultValue
  if (typeof value !== 'string' && typeof value !== 'boolean' && !Number.isFinite(value)) return undefined
  const own = { default: value, ...meta }
  return { ...own, ...inner, ...own }
}

/** Undefined for a schema with any other part. The result shares nothing with the schema. */
export function convertPlainZod4(schema: unknown, side: Side): SchemaNode | undefined {
  const node = convert(schema as Schema, side, 0)
  return node && { $schema: 'https://json-schema.org/draft/2020-12/schema', ...node }
}

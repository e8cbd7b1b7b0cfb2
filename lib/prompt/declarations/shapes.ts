// The type that a schema's own keywords give, apart from references and combinations.
import { boundedJson, docComment } from './comments.js'
import {
  entriesOf,
  isSchemaObject,
  kindsOf,
  listOf,
  type SchemaObject,
  UNLISTED,
} from '../../base/schema-document.js'
import { mentionsNamedType } from './named-types.js'
import {
  bracketed,
  commented,
  intersection,
  NEVER,
  objectLiteral,
  plain,
  type TypeText,
  union,
  UNKNOWN,
  withNotes,
} from './type-text.js'

/** `name` is the property that has the schema, if one does. */
type TypeOf = (schema: unknown, name?: string) => TypeText

const OBJECT_KEYWORDS = ['properties', 'required', 'additionalProperties', 'patternProperties']
const ARRAY_KEYWORDS = ['items', 'prefixItems']
const SHAPE_KEYWORDS = ['const', 'enum', ...OBJECT_KEYWORDS, ...ARRAY_KEYWORDS]
/** A property's type is repeated in an index signature only while it is this short. */
const MAX_REPEATED_TYPE = 40

function hasAny(schema: SchemaObject, keywords: readonly string[]): boolean {
  return keywords.some((keyword) => schema[keyword] !== undefined)
}

/** Whether the schema says more about its shape than `type` does. */
export function hasShape(schema: SchemaObject): boolean {
  return hasAny(schema, SHAPE_KEYWORDS)
}

function literal(value: unknown): TypeText {
  return plain(boundedJson(value) ?? UNKNOWN.text)
}

function otherPropertyTypes(schema: SchemaObject, typeOf: TypeOf): TypeText[] {
  const types = entriesOf(schema.patternProperties).map(([pattern, value]) =>
    withNotes(typeOf(value), [`For keys that match ${pattern}`]),
  )
  const additional = schema.additionalProperties ?? schema.unevaluatedProperties
  if (additional !== undefined && additional !== false) types.push(typeOf(additional))
  return types
}

function record(value: TypeText): TypeText {
  // A type may refer to itself through an index signature, but not through `Record`.
  return mentionsNamedType(value)
    ? objectLiteral([`[key: string]: ${commented(value)}`])
    : plain(`Record<string, ${commented(value)}>`)
}

function objectType(schema: SchemaObject, typeOf: TypeOf): TypeText {
  const required = new Set(listOf(schema.required))
  const properties = new Map<string, TypeText>()
  const declared = isSchemaObject(schema.properties) ? schema.properties : {}
  for (const [name, property] of Object.entries(declared))
    if (!isSchemaObject(property) || !property[UNLISTED]) properties.set(name, typeOf(property, name))
  const others = otherPropertyTypes(schema, typeOf)
  const other = others.length > 0 ? union(others) : undefined
  const isShort = (type: TypeText): boolean => type.text.length <= MAX_REPEATED_TYPE
  for (const name of required) {
    if (typeof name !== 'string' || properties.has(name)) continue
    properties.set(name, other && isShort(other) ? plain(other.text) : UNKNOWN)
  }

  if (properties.size === 0) {
    if (other) return record(other)
    if (schema.additionalProperties === false) return record(NEVER)
    return isSchemaObject(schema.properties) ? objectLiteral([]) : record(UNKNOWN)
  }
  const members: string[] = []
  properties.forEach((type, name) => {
    const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name).text
    members.push(`${docComment(type.notes, '\n')}${key}${required.has(name) ? '' : '?'}: ${type.text}`)
  })
  if (!other) return objectLiteral(members)
  if (other.text === UNKNOWN.text) return objectLiteral([...members, `[key: string]: ${commented(other)}`])
  if (![...properties.values()].every(isShort)) return intersection([objectLiteral(members), record(other)])

  // TypeScript wants an index signature to admit the named properties too.
  const named = [...properties.values()].map((type) => plain(type.text))
  if (required.size < properties.size) named.push(plain('undefined'))
  return objectLiteral([...members, `[key: string]: ${commented(union([other, ...named]))}`])
}

function arrayType(schema: SchemaObject, typeOf: TypeOf): TypeText {
  const isOldTuple = Array.isArray(schema.items)
  const leading = listOf(isOldTuple ? schema.items : schema.prefixItems)
  const rest = (isOldTuple ? schema.additionalItems : schema.items) ?? schema.unevaluatedItems
  if (leading.length === 0) return plain(`${bracketed(typeOf(rest))}[]`)

  const { minItems, maxItems } = schema
  const elements = leading.map((element, index) => {
    const type = typeOf(element)
    return typeof minItems === 'number' && index >= minItems ? `${bracketed(type)}?` : commented(type)
  })
  const isFull = typeof maxItems === 'number' && maxItems <= leading.length
  if (rest !== undefined && rest !== false && !isFull) elements.push(`...${bracketed(typeOf(rest))}[]`)
  return plain(`[${elements.join(', ')}]`)
}

function impliedKinds(schema: SchemaObject): string[] {
  if (hasAny(schema, OBJECT_KEYWORDS)) return ['object']
  return hasAny(schema, ARRAY_KEYWORDS) ? ['array'] : []
}

function typeOfKind(kind: unknown, schema: SchemaObject, typeOf: TypeOf): TypeText {
  if (kind === 'object') return objectType(schema, typeOf)
  if (kind === 'array') return arrayType(schema, typeOf)
  if (kind === 'integer' || kind === 'number') return plain('number')
  return kind === 'string' || kind === 'boolean' || kind === 'null' ? plain(kind) : UNKNOWN
}

export function shapeOf(schema: SchemaObject, typeOf: TypeOf): TypeText {
  // How zod 3 writes `undefined` and `never`.
  if (isSchemaObject(schema.not) && Object.keys(schema.not).length === 0) return NEVER
  if (schema.const !== undefined) return literal(schema.const)
  if (Array.isArray(schema.enum)) return union(schema.enum.map(literal))
  if (typeof schema.type === 'string') return typeOfKind(schema.type, schema, typeOf)
  const kinds = schema.type === undefined ? impliedKinds(schema) : kindsOf(schema)
  return kinds.length === 0 ? UNKNOWN : union(kinds.map((kind) => typeOfKind(kind, schema, typeOf)))
}

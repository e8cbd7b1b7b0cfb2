// The JSON Schemas that stand in for types that JSON lacks. They follow the rules by which values cross.

export type SchemaNode = Record<string, unknown>
export type Side = 'input' | 'output'

/** Marks a node for revive.ts, and is removed before anyone else sees the schema. */
export const REVIVE = '~revive'

/** `nothing` shields a value that the schema's own code reads first. */
export type Revival = 'date' | 'bigint' | 'set' | 'map' | 'nothing'

export const NEVER: SchemaNode = { not: {} }

export function dateNode(): SchemaNode {
  return { type: 'string', format: 'date-time', [REVIVE]: 'date' }
}

export function bigintNode(side: Side): SchemaNode {
  return {
    type: side === 'input' ? ['string', 'integer'] : 'string',
    pattern: '^-?\\d+$',
    [REVIVE]: 'bigint',
  }
}

export function setNode(items: SchemaNode): SchemaNode {
  return { type: 'array', items, [REVIVE]: 'set' }
}

/** A Map crosses as an object, or as pairs if a key is no string or number. */
export function mapNode(key: SchemaNode, value: SchemaNode): SchemaNode {
  const entry = { type: 'array', prefixItems: [key, value], items: false, minItems: 2 }
  const pairs = { type: 'array', items: entry, [REVIVE]: 'map' }
  const numeric = key.type === 'number' || key.type === 'integer'
  const keys = numeric ? { propertyNames: { pattern: NUMERIC_KEY } } : {}
  const object = { type: 'object', ...keys, additionalProperties: value, [REVIVE]: 'map' }
  if (numeric || (key.type === 'string' && !key[REVIVE])) return object
  return { anyOf: [key.type === undefined ? object : { ...object, maxProperties: 0 }, pairs] }
}

export const NUMERIC_KEY = '^-?\\d+(\\.\\d+)?(e[+-]?\\d+)?$'

/** One schema's way to JSON Schema, for converters that leave a Set's or a Map's members to us. */
export class Conversion<Schema> {
  /** The schema holds refinements or transforms, which may be asynchronous. */
  runsUserCode = false
  private readonly members = new Map<Schema, { name: string; node?: SchemaNode }>()
  private readonly definitions: SchemaNode = {}

  constructor(
    readonly side: Side,
    private readonly convert: (schema: Schema, conversion: Conversion<Schema>) => SchemaNode,
  ) {}

  root(schema: Schema): SchemaNode {
    const node = this.convert(schema, this)
    if (Object.keys(this.definitions).length === 0) return node
    return { ...node, $defs: { ...(node.$defs as SchemaNode | undefined), ...this.definitions } }
  }

  /** A member with references moves to `$defs`, and they with it. */
  member(schema: Schema): SchemaNode {
    const known = this.members.get(schema)
    if (known) return known.node ?? { $ref: `#/$defs/${known.name}` }
    const entry: { name: string; node?: SchemaNode } = { name: `SetOrMapMember${this.members.size + 1}` }
    this.members.set(schema, entry)
    const node = { ...this.convert(schema, this) }
    delete node.$schema
    const text = JSON.stringify(node)
    const place = `#/$defs/${entry.name}`
    if (!text.includes('"$ref":"#')) return (entry.node = node)
    this.definitions[entry.name] = JSON.parse(
      text.replace(/"\$ref":"#(?!\/\$defs\/SetOrMapMember)/g, () => `"$ref":"${place}`),
    )
    return { $ref: place }
  }
}

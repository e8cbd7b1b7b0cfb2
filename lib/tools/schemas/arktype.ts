import {
  bigintNode,
  type Conversion,
  dateNode,
  mapNode,
  NEVER,
  type SchemaNode,
  setNode,
} from './stand-ins.js'

export interface ArkSchema {
  in: ArkSchema
  out: ArkSchema
  toJsonSchema(options: object): SchemaNode
  '~standard': { jsonSchema?: Record<string, (options: object) => SchemaNode> }
}

interface Unrepresentable {
  code: string
  base: SchemaNode
  domain?: string
  proto?: unknown
  unit?: unknown
}

export function convertArktype(schema: ArkSchema, { side }: Conversion<ArkSchema>): SchemaNode {
  function fallback({ code, base, domain, proto, unit }: Unrepresentable): SchemaNode {
    if (code === 'date') return { ...base, ...dateNode() }
    if (domain === 'bigint' || typeof unit === 'bigint') return { ...base, ...bigintNode(side) }
    if (proto === Set) return { ...base, ...setNode({}) }
    if (proto === Map) return { ...base, ...mapNode({}, {}) }
    return code === 'unit' && unit === undefined ? NEVER : base
  }
  const own = schema['~standard'].jsonSchema?.[side]
  if (own) return own({ target: 'draft-2020-12', libraryOptions: { fallback } })
  return (side === 'input' ? schema.in : schema.out).toJsonSchema({ fallback })
}

// One root schema, and what its references point at.
import type { JsonSchema } from './json-schema.js'

export type SchemaObject = Record<string, unknown>

/** Marks a property that the checks let pass and the declarations leave out. */
export const UNLISTED = 'x-unlisted'

export function isSchemaObject(value: unknown): value is SchemaObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

/** What the `type` keyword lists. */
export function kindsOf({ type }: SchemaObject): unknown[] {
  if (Array.isArray(type)) return [...new Set(type)]
  return type === undefined ? [] : [type]
}

export function referenceOf(schema: SchemaObject): unknown {
  return schema.$ref ?? schema.$dynamicRef ?? schema.$recursiveRef
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isSchemaObject(value) ? Object.entries(value) : []
}

const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'example', 'examples'])
const MAP_KEYWORDS = new Set(['$defs', 'definitions', 'properties', 'patternProperties', 'dependentSchemas'])

/** Calls `visit` on each direct subschema, also under keywords that JSON Schema does not define. */
export function forEachSubschema(schema: SchemaObject, visit: (child: SchemaObject) => void): void {
  for (const [keyword, value] of Object.entries(schema)) {
    if (DATA_KEYWORDS.has(keyword) || typeof value !== 'object' || value === null) continue
    const children = Array.isArray(value) || MAP_KEYWORDS.has(keyword) ? Object.values(value) : [value]
    for (const child of children) if (isSchemaObject(child)) visit(child)
  }
}

export interface RefTarget {
  schema: unknown
  /** What the reference calls it. Empty for a root. */
  label: string
}

const ROOT_URI = 'schema://root/'

function joinUri(reference: string, base: string): string {
  if (reference === '') return base
  try {
    return new URL(reference, base).href
  } catch {
    return reference
  }
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment)
  } catch {
    return fragment
  }
}

export class SchemaDocument {
  private readonly baseOf = new Map<SchemaObject, string>()
  private readonly byUri = new Map<string, SchemaObject>()

  constructor(readonly root: JsonSchema) {}

  /** Undefined when `schema` refers to nothing, or to something outside this document. */
  targetOf(schema: SchemaObject): RefTarget | undefined {
    const reference = referenceOf(schema)
    if (typeof reference !== 'string') return undefined
    if (this.baseOf.size === 0) this.index()

    const [address = '', rawFragment = ''] = reference.split('#')
    const fragment = decodeFragment(rawFragment)
    const uri = joinUri(address, this.baseOf.get(schema) ?? ROOT_URI)
    if (fragment.startsWith('/')) return this.followPointer(uri, fragment)

    const target = this.byUri.get(fragment ? `${uri}#${fragment}` : uri)
    return target && { schema: target, label: fragment || address.replace(/^.*[/:]|\.json$/g, '') }
  }

  private followPointer(uri: string, pointer: string): RefTarget | undefined {
    let schema: unknown = this.byUri.get(uri)
    let label = ''
    for (const step of pointer.slice(1).split('/')) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
      if (typeof schema !== 'object' || schema === null || !Object.hasOwn(schema, key)) return undefined
      schema = (schema as SchemaObject)[key]
      if (!/^(\d+|items|anyOf|oneOf|allOf|additionalProperties)$/.test(key)) label = key
    }
    return { schema, label }
  }

  private index(): void {
    const root = this.root as SchemaObject
    this.byUri.set(ROOT_URI, root)
    const pending: [SchemaObject, string][] = [[root, ROOT_URI]]
    for (const [schema, parentBase] of pending) {
      if (this.baseOf.has(schema)) continue
      const [address = '', idAnchor] = typeof schema.$id === 'string' ? schema.$id.split('#') : []
      const base = joinUri(address, parentBase)
      this.baseOf.set(schema, base)
      if (address) this.byUri.set(base, schema)
      for (const anchor of [idAnchor, schema.$anchor, schema.$dynamicAnchor]) {
        if (typeof anchor === 'string' && anchor) this.byUri.set(`${base}#${anchor}`, schema)
      }
      forEachSubschema(schema, (child) => pending.push([child, base]))
    }
  }
}

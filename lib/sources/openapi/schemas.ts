// A document's schemas as JSON Schema, for one direction. A schema that has a name, is shared or refers to itself
// becomes a definition, which is converted once for all operations. What is broken is left for the core to skip.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, listOf, UNLISTED } from '../../base/schema-document.js'
import { firstFree } from '../../base/tool-names.js'
import type { ApiDocument } from './document.js'
import { mendEnum } from './enums.js'
import { FILE_SCHEMA, isFileSchema } from './files.js'
import { type Subtypes, SubtypeUnion } from './subtypes.js'

/** An `upload` is a request that can hold files. */
export type Direction = 'request' | 'upload' | 'reply'

/** A schema without the definitions that it refers to. */
export interface Converted {
  schema: unknown
  uses: Set<Definition>
}

export interface Definition {
  name: string
  /** With the length of its JSON. */
  converted(): Converted & { size: number }
}

const words = (list: string): Set<string> => new Set(list.split(/\s+/))
/** What OpenAPI 3.0 ignores beside a `$ref`, but authors mean. */
const ANNOTATIONS = words('description title deprecated readOnly writeOnly nullable default')
const VALUES =
  words(`description title deprecated readOnly writeOnly nullable default type format enum const example
  required dependentRequired pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minItems maxItems uniqueItems minProperties maxProperties contentEncoding contentMediaType`)
/** `unevaluated…`, `contains` and the conditions are not among them: a part that is left out would make them stricter. */
const CHILDREN = words(
  'items prefixItems additionalItems additionalProperties propertyNames allOf anyOf oneOf',
)
const NONE: ReadonlySet<string> = new Set()

/** What a member of `allOf`, `anyOf` or `oneOf` knows of the schema around it. */
interface Enclosure {
  /** The properties that do not go in this direction. */
  hidden: ReadonlySet<string>
  /** The definition that it is a part of through `allOf` alone. */
  heir?: Fields
}
const ALONE: Enclosure = { hidden: NONE }

/** Anything deeper continues in a definition, so that no document exhausts the stack. */
const MAX_DEPTH = 32
/** In one `default`, `example` or member of an `enum`. YAML's aliases can make one endless. */
const MAX_VALUE_PARTS = 50
const MAX_EXAMPLE_LENGTH = 100

function isSmall(value: unknown, budget = { parts: MAX_VALUE_PARTS }): boolean {
  if (--budget.parts < 0 || typeof value === 'bigint') return false
  return (
    typeof value !== 'object' || value === null || Object.values(value).every((part) => isSmall(part, budget))
  )
}

function isWorthKeeping(keyword: string, value: unknown): boolean {
  if (keyword === 'example') return typeof value === 'string' && value.length <= MAX_EXAMPLE_LENGTH
  const isList = (keyword === 'enum' || keyword === 'required') && Array.isArray(value)
  return isList ? value.every((member) => isSmall(member)) : isSmall(value)
}

function hasChildren(schema: Fields): boolean {
  return (
    Boolean(schema.properties ?? schema.patternProperties) ||
    Object.keys(schema).some((key) => CHILDREN.has(key))
  )
}

export class SchemaConverter {
  /** A document whose references were replaced by their targets still has its names. */
  private readonly componentNames = new Map<unknown, string>()
  private readonly definitions = new Map<Fields | SubtypeUnion, Definition>()
  private readonly met = new Set<Fields>()
  private readonly roots = new Map<unknown, Converted>()
  private readonly hiddenBy: 'readOnly' | 'writeOnly'

  /** Converters whose schemas may meet in one tool share `takenNames`. */
  constructor(
    private readonly document: ApiDocument,
    private readonly subtypes: Subtypes,
    private readonly direction: Direction,
    private readonly takenNames = new Set<string>(),
  ) {
    this.hiddenBy = direction === 'reply' ? 'writeOnly' : 'readOnly'
    for (const [name, schema] of document.namedSchemas()) this.componentNames.set(schema, name)
  }

  convert(source: unknown): Converted {
    let root = this.roots.get(source)
    if (!root) {
      const uses = new Set<Definition>()
      this.roots.set(source, (root = { schema: this.child(source, 'Shape', uses, 0), uses }))
    }
    return root
  }

  private child(
    source: unknown,
    label: string,
    uses: Set<Definition>,
    depth: number,
    { hidden, heir } = ALONE,
  ): unknown {
    if (!isObject(source)) return typeof source === 'boolean' ? source : {}
    const name = this.componentNames.get(source)
    if (name !== undefined) return { $ref: this.referToAnySubtype(source, name, uses, heir) }
    if (hasChildren(source)) {
      if (this.met.has(source) || depth > MAX_DEPTH) return { $ref: this.refer(source, label, uses) }
      this.met.add(source)
    }
    return this.body(source, label, uses, depth, { hidden, heir })
  }

  /** A base schema stands for any of its subtypes, except where one of them inherits from it. */
  private referToAnySubtype(source: Fields, label: string, uses: Set<Definition>, heir?: Fields): string {
    const union = this.subtypes.unionOf(source, label, heir)
    return union ? this.refer(union, `Any${label}`, uses) : this.refer(source, label, uses)
  }

  private refer(source: Fields | SubtypeUnion, label: string, uses: Set<Definition>): string {
    let definition = this.definitions.get(source)
    if (!definition) {
      const convert = (): Converted & { size: number } => {
        const ownUses = new Set<Definition>()
        const schema =
          source instanceof SubtypeUnion
            ? source.toSchema((member, name) => this.refer(member, name, ownUses))
            : this.body(source, label, ownUses, 0, { hidden: NONE, heir: source })
        return { schema, uses: ownUses, size: JSON.stringify(schema).length }
      }
      let converted: ReturnType<typeof convert> | undefined
      const name = firstFree(label.replace(/[^\w.-]+/g, '_'), this.takenNames)
      definition = { name, converted: () => (converted ??= convert()) }
      this.definitions.set(source, definition)
    }
    uses.add(definition)
    return `#/$defs/${definition.name}`
  }

  private isHidden(property: unknown): boolean {
    if (!isObject(property)) return false
    const parts = property.$ref || property.allOf ? this.document.partsOf(property, ['allOf']) : [property]
    return parts.some((part) => part[this.hiddenBy] === true)
  }

  /** One member of an `allOf` may require what another declares. */
  private hiddenProperties(source: Fields, inherited: ReadonlySet<string>): ReadonlySet<string> {
    if (!source.properties && !source.required && !source.allOf) return inherited
    const hidden = new Set(inherited)
    for (const part of source.$ref || source.allOf ? this.document.partsOf(source, ['allOf']) : [source]) {
      for (const [name, property] of entriesOf(part.properties)) if (this.isHidden(property)) hidden.add(name)
    }
    return hidden
  }

  private body(
    source: Fields,
    label: string,
    uses: Set<Definition>,
    depth: number,
    { hidden: inherited, heir }: Enclosure,
  ): Fields {
    if (this.direction === 'upload' && isFileSchema(source)) {
      const description = [source.description, FILE_SCHEMA.description]
        .filter((text) => typeof text === 'string')
        .join(' ')
      return { ...FILE_SCHEMA, description }
    }
    const schema: Fields = {}
    const { $ref } = source
    const onlyAnnotations = typeof $ref === 'string' && !this.document.hasJsonSchema
    const hidden = this.hiddenProperties(source, inherited)
    for (const keyword of Object.keys(source)) {
      const value = source[keyword]
      if (value === undefined || (onlyAnnotations && !ANNOTATIONS.has(keyword))) continue
      if (VALUES.has(keyword)) {
        if (isWorthKeeping(keyword, value)) schema[keyword] = value
      } else if (CHILDREN.has(keyword)) {
        const passedOn = keyword.endsWith('Of')
          ? { hidden, heir: keyword === 'allOf' ? heir : undefined }
          : ALONE
        const convert = (member: unknown): unknown => this.child(member, label, uses, depth + 1, passedOn)
        schema[keyword] = Array.isArray(value) ? value.map(convert) : convert(value)
      } else if (keyword === 'properties' || keyword === 'patternProperties') {
        // A program that changes a record sends its read-only fields back with it.
        const kept = entriesOf(value).filter(([name]) => !hidden.has(name) || this.direction !== 'reply')
        schema[keyword] = Object.fromEntries(
          kept.map(([name, member]) => [
            name,
            hidden.has(name) ? { [UNLISTED]: true } : this.child(member, name, uses, depth + 1),
          ]),
        )
      }
    }
    if (hidden.size > 0 && Array.isArray(schema.required)) {
      schema.required = listOf(schema.required).filter((name) => !hidden.has(name as string))
    }
    if (source['x-nullable'] === true) schema.nullable = true
    if (schema.type === 'file') schema.type = 'string'
    const target = typeof $ref === 'string' && this.document.targetOf($ref)
    if (isObject(target)) {
      const name = this.componentNames.get(target) ?? labelOf($ref as string)
      schema.$ref = this.referToAnySubtype(target, name, uses, heir)
    }
    return mendEnum(schema)
  }
}

function labelOf(reference: string): string {
  return reference.split('/').findLast((step) => !/^(\d*|schema|items|allOf|anyOf|oneOf)$/.test(step))!
}

// Inheritance: a base schema with a `discriminator` stands for the schemas that extend it, though it names none of them.
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, listOf } from '../../base/schema-document.js'
import { type ApiDocument, fieldsOf, textOf } from './document.js'

interface Subtype {
  name: string
  schema: Fields
  /** The values of the discriminating property that mean it. */
  tags: unknown[]
}

export class SubtypeUnion {
  constructor(
    private readonly base: Omit<Subtype, 'tags'>,
    private readonly property: string,
    private readonly subtypes: Subtype[],
  ) {}

  includes(schema: Fields): boolean {
    return this.subtypes.some((subtype) => subtype.schema === schema)
  }

  /** The base is left for the tags that no subtype claims, so a subtype's tag binds a value to that subtype's fields. */
  toSchema(referTo: (schema: Fields, name: string) => string): Fields {
    const tagged = (tags: unknown[]): Fields => ({
      properties: { [this.property]: { enum: tags } },
      required: [this.property],
    })
    const others = { not: tagged(this.subtypes.flatMap(({ tags }) => tags)) }
    return {
      anyOf: [
        ...this.subtypes.map(({ name, schema, tags }) => ({
          allOf: [{ $ref: referTo(schema, name) }, tagged(tags)],
        })),
        { allOf: [{ $ref: referTo(this.base.schema, this.base.name) }, others] },
      ],
    }
  }
}

/** Swagger 2 gives only the property's name. */
function propertyOf({ discriminator }: Fields): string | undefined {
  return textOf(discriminator) ?? textOf(fieldsOf(discriminator).propertyName)
}

export class Subtypes {
  private readonly unions = new Map<Fields, SubtypeUnion | undefined>()
  private named: Map<string, Fields> | undefined
  /** The named schemas that extend a schema, by that schema. */
  private heirs: Map<Fields, Map<Fields, string>> | undefined

  constructor(private readonly document: ApiDocument) {}

  /** Undefined if `base` has no subtypes, or if `heir`, the schema that refers to it through `allOf`, is one. */
  unionOf(base: Fields, name: string, heir?: Fields): SubtypeUnion | undefined {
    if (!base.discriminator && !base.allOf) return undefined
    if (!this.unions.has(base)) this.unions.set(base, this.makeUnion(base, name))
    const union = this.unions.get(base)
    return heir && union?.includes(heir) ? undefined : union
  }

  private ancestorsOf(schema: Fields): Fields[] {
    return this.document.partsOf(schema, ['allOf']).slice(1)
  }

  private namedSchemas(): Map<string, Fields> {
    return (this.named ??= new Map(
      this.document.namedSchemas().flatMap(([name, node]) => {
        const schema =
          isObject(node) && typeof node.$ref === 'string' ? this.document.targetOf(node.$ref) : node
        return isObject(schema) ? [[name, schema] as const] : []
      }),
    ))
  }

  private heirsOf(base: Fields): Map<Fields, string> {
    if (!this.heirs) {
      this.heirs = new Map()
      for (const [name, schema] of this.namedSchemas()) {
        for (const ancestor of schema.allOf ? this.ancestorsOf(schema) : [])
          this.heirs.set(ancestor, (this.heirs.get(ancestor) ?? new Map<Fields, string>()).set(schema, name))
      }
    }
    return this.heirs.get(base) ?? new Map<Fields, string>()
  }

  /** It only gives the base another name or a description, and so stands for the subtypes too. */
  private isAlias(schema: Fields): boolean {
    const addsNothing = Object.keys(schema).every((keyword) =>
      /^(allOf|description|title|nullable)$/.test(keyword),
    )
    const [member, ...others] = listOf(schema.allOf)
    return addsNothing && others.length === 0 && '$ref' in fieldsOf(member) && this.heirsOf(schema).size === 0
  }

  /** What the `mapping` lists, which need not have names or extend anything. */
  private mappedBy({ discriminator }: Fields): Map<Fields, Subtype> {
    const mapped = new Map<Fields, Subtype>()
    for (const [tag, target] of entriesOf(fieldsOf(discriminator).mapping)) {
      if (typeof target !== 'string') continue
      const schema = this.namedSchemas().get(target) ?? this.document.targetOf(target)
      if (!isObject(schema)) continue
      if (!mapped.has(schema)) mapped.set(schema, { name: target.replace(/^.*\//, ''), schema, tags: [] })
      mapped.get(schema)!.tags.push(tag)
    }
    return mapped
  }

  /** Without a mapping, a subtype's tag is its name, unless it says otherwise itself. */
  private tagsOf(schema: Fields, name: string, property: string): unknown[] {
    const stated = schema['x-ms-discriminator-value'] ?? schema['x-discriminator-value']
    if (stated !== undefined) return [stated]
    const own = [schema, ...listOf(schema.allOf)].map((part) => fieldsOf(fieldsOf(part).properties)[property])
    const lists = own
      .flatMap((declared) => this.document.partsOf(declared, ['allOf']))
      .map((part) => ('const' in part ? [part.const] : listOf(part.enum)))
    return lists.find((list) => list.length === 1) ?? [name]
  }

  private makeUnion(base: Fields, name: string): SubtypeUnion | undefined {
    // With these it lists its subtypes itself.
    if (base.oneOf ?? base.anyOf) return undefined
    const owner = this.document.partsOf(base, ['allOf']).find(propertyOf)
    if (!owner) return undefined
    const property = propertyOf(owner)!
    const mapped = this.mappedBy(owner)
    const subtypes = new Map(
      [...mapped].filter(
        ([schema]) => schema !== base && (owner === base || this.ancestorsOf(schema).includes(base)),
      ),
    )
    for (const [schema, heirName] of this.heirsOf(base)) {
      if (schema === base || mapped.has(schema) || this.isAlias(schema)) continue
      subtypes.set(schema, { name: heirName, schema, tags: this.tagsOf(schema, heirName, property) })
    }
    // The keys of a mapping are text, even where the property is a number.
    const declared = this.document.partsOf(fieldsOf(owner.properties)[property])
    const isText = !declared.some(({ type }) => type === 'integer' || type === 'number' || type === 'boolean')
    const typed = [...subtypes.values()].map((subtype) => ({
      ...subtype,
      tags: isText ? subtype.tags : subtype.tags.map(unquoted),
    }))
    return typed.length > 0 ? new SubtypeUnion({ name, schema: base }, property, typed) : undefined
  }
}

function unquoted(tag: unknown): unknown {
  return typeof tag === 'string' && /^(true|false|-?[1-9]\d*|0)$/.test(tag) ? JSON.parse(tag) : tag
}

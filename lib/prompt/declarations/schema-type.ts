// From a JSON Schema to a TypeScript type. Each subschema is converted once and recursion is bounded, so
// neither depth, cycles nor sharing can exhaust the stack or multiply the text.
import { notesOf } from './comments.js'
import {
  isSchemaObject,
  listOf,
  referenceOf,
  type SchemaDocument,
  type SchemaObject,
} from '../../base/schema-document.js'
import type { NamedTypes } from './named-types.js'
import { hasShape, shapeOf } from './shapes.js'
import { intersection, NEVER, plain, type TypeText, union, UNKNOWN, withNotes } from './type-text.js'

/** Anything nested deeper continues in a named type. */
const MAX_INLINE_DEPTH = 24
/** A subschema that is met again is named, unless its type is this short. */
const MAX_REPEATED_TEXT = 400

function combines(schema: SchemaObject): boolean {
  return (schema.allOf ?? schema.anyOf ?? schema.oneOf ?? referenceOf(schema)) !== undefined
}

class Converter {
  /** Null while the conversion is under way. */
  private readonly converted = new Map<SchemaObject, TypeText | null>()
  private readonly references = new Map<SchemaObject, TypeText>()
  private readonly undefinedTypes: (() => void)[] = []

  constructor(
    private readonly document: SchemaDocument,
    private readonly rootLabel: string,
    private readonly namedTypes: NamedTypes,
  ) {}

  convertRoot(): TypeText {
    const { root } = this.document
    const type = this.typeOf(root, this.rootLabel, 0)
    for (const define of this.undefinedTypes) define()
    return (isSchemaObject(root) && this.references.get(root)) || type
  }

  private typeOf(schema: unknown, name: string, depth: number): TypeText {
    if (!isSchemaObject(schema)) return schema === false ? NEVER : UNKNOWN
    const known = this.converted.get(schema)
    if (known && known.text.length + known.notes.join().length <= MAX_REPEATED_TEXT) return known
    if (known !== undefined || depth > MAX_INLINE_DEPTH) return this.referenceTo(schema, name)
    return this.convert(schema, name, depth)
  }

  private referenceTo(schema: SchemaObject, name: string): TypeText {
    const known = this.references.get(schema)
    if (known) return known
    const isUnnamed = name === '' || /^__schema\d+$/.test(name)
    const title = typeof schema.title === 'string' ? schema.title : undefined
    const isRoot = schema === this.document.root
    const label = isUnnamed || isRoot ? (title ?? (isRoot ? this.rootLabel : 'Shape')) : name
    const { reference, define } = this.namedTypes.declare(label)
    this.references.set(schema, reference)
    this.undefinedTypes.push(() => define(this.converted.get(schema) ?? this.convert(schema, label, 0)))
    return reference
  }

  private convert(schema: SchemaObject, name: string, depth: number): TypeText {
    this.converted.set(schema, null)
    const typeOf = (child: unknown, childName = name): TypeText => this.typeOf(child, childName, depth + 1)

    let type = combines(schema) ? this.combinationOf(schema, typeOf) : shapeOf(schema, typeOf)
    if (schema.nullable === true && !/^unknown$|(^| )null$/.test(type.text))
      type = union([type, plain('null')])
    type = withNotes(type, notesOf(schema, name))
    this.converted.set(schema, type)
    return type
  }

  private combinationOf(schema: SchemaObject, typeOf: (child: unknown) => TypeText): TypeText {
    const parts = listOf(schema.allOf).map((part) => typeOf(part))
    const target = this.document.targetOf(schema)
    if (target) {
      const { schema: referred, label } = target
      parts.unshift(isSchemaObject(referred) ? this.referenceTo(referred, label) : typeOf(referred))
    }
    for (const branches of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(branches)) parts.push(union(branches.map((branch) => typeOf(branch))))
    }
    // A bare `type` beside a combination only repeats what its members say.
    if (hasShape(schema) || parts.every((part) => part.text === UNKNOWN.text)) {
      parts.splice(target ? 1 : 0, 0, shapeOf(schema, typeOf))
    }
    return intersection(parts)
  }
}

/** `label` names the type if it turns out to refer to itself. */
export function schemaType(document: SchemaDocument, label: string, namedTypes: NamedTypes): TypeText {
  return document.root === true ? UNKNOWN : new Converter(document, label, namedTypes).convertRoot()
}

/** Whether a call without an argument, which stands for `{}`, can be valid. In doubt it cannot. */
export function acceptsEmptyObject(document: SchemaDocument): boolean {
  const verdicts = new Map<SchemaObject, boolean>()

  function accepts(schema: unknown, depth: number): boolean {
    if (!isSchemaObject(schema)) return schema !== false
    const known = verdicts.get(schema)
    if (known !== undefined || depth > MAX_INLINE_DEPTH) return known ?? false
    verdicts.set(schema, false)
    const acceptsToo = (child: unknown): boolean => accepts(child, depth + 1)
    const verdict =
      listOf(schema.required).length === 0 &&
      [schema.type ?? 'object'].flat().includes('object') &&
      schema.const === undefined &&
      schema.enum === undefined &&
      !schema.minProperties &&
      acceptsToo(document.targetOf(schema)?.schema) &&
      listOf(schema.allOf).every(acceptsToo) &&
      [schema.anyOf, schema.oneOf].every((branches) => !Array.isArray(branches) || branches.some(acceptsToo))
    verdicts.set(schema, verdict)
    return verdict
  }

  return accepts(document.root, 0)
}

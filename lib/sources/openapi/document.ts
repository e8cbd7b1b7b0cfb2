// An OpenAPI document, and what its references point at.
import { type $Refs, resolve } from '@apidevtools/json-schema-ref-parser'
import { type Fields, isObject } from '../../base/objects.js'

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {}
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined
}

export class ApiDocument {
  /** References that lead nowhere, or out of the document. */
  readonly unresolved = new Set<string>()
  readonly isSwagger: boolean
  /** From OpenAPI 3.1 on, keywords beside a `$ref` count. */
  readonly hasJsonSchema: boolean
  private readonly targets = new Map<string, unknown>()

  private constructor(
    readonly root: Fields,
    private readonly references: $Refs,
    private readonly missingFiles: Map<string, string>,
  ) {
    this.isSwagger = root.openapi === undefined
    this.hasJsonSchema = Number.parseFloat(String(root.openapi)) >= 3.1
  }

  /** `missingFiles` says, by the reference to a file, why that could not be read. */
  static async of(root: Fields, missingFiles = new Map<string, string>()): Promise<ApiDocument> {
    const options = { resolve: { external: false, file: false, http: false } } as const
    // Without the version, the parser gives up on no document for one bad `$id`.
    return new ApiDocument(root, await resolve({ ...root, openapi: undefined }, options), missingFiles)
  }

  /** Undefined for a reference that leads nowhere. */
  targetOf(reference: string): unknown {
    if (!this.targets.has(reference)) this.targets.set(reference, this.lookUp(reference))
    return this.targets.get(reference)
  }

  /** A parameter, a body, a response or a path, which may be a reference to one. */
  follow(node: unknown): Fields | undefined {
    if (!isObject(node)) return undefined
    const { $ref, ...beside } = node
    if (typeof $ref !== 'string') return node
    const target = this.targetOf($ref)
    return isObject(target) ? { ...target, ...beside } : undefined
  }

  /** The schemas that have a name, by that name. */
  namedSchemas(): [name: string, schema: unknown][] {
    const { components, definitions } = this.root
    return Object.entries(this.follow(this.follow(components)?.schemas ?? definitions) ?? {})
  }

  /** `schema`, what it refers to, and the members of the `combinators` among those. */
  partsOf(schema: unknown, combinators = ['allOf', 'anyOf', 'oneOf']): Fields[] {
    const parts = new Set(isObject(schema) ? [schema] : [])
    for (const part of parts) {
      for (const keyword of combinators) {
        const members = part[keyword]
        if (members) for (const member of [members].flat()) if (isObject(member)) parts.add(member)
      }
      const target = typeof part.$ref === 'string' && this.targetOf(part.$ref)
      if (isObject(target)) parts.add(target)
    }
    return [...parts]
  }

  private lookUp(reference: string): unknown {
    try {
      const target: unknown = reference.startsWith('#/') ? this.references.get(reference) : undefined
      // What is still a reference goes round in a circle or out of the document.
      if (typeof target === 'boolean' || (isObject(target) && typeof target.$ref !== 'string')) return target
    } catch {
      // Reported with the others.
    }
    this.unresolved.add(this.missingFiles.get(reference.split('/', 3).join('/')) ?? reference)
    return undefined
  }
}

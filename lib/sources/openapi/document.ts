// An OpenAPI document, and what its references point at. Nothing outside it is ever read.
import { type $Refs, resolve } from '@apidevtools/json-schema-ref-parser'
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml'
import { type Fields, isObject, isThenable, messageOf } from '../../base/objects.js'
import { describeValue, wrongOption } from '../../base/options.js'
import { OWNER } from './options.js'

/** Dates stay text, and `<<` merges. */
const YAML_SCHEMA = CORE_SCHEMA.withTags(mergeTag)

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {}
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined
}

function unusable(problem: string): TypeError {
  return new TypeError(`${OWNER}: ${problem}`)
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    throw unusable('the document is not UTF-8 text. Save it as UTF-8')
  }
}

function parse(text: string): unknown {
  if (text.trim() === '') throw unusable('the document is empty')
  if (text.includes('\0')) throw unusable('the document is not UTF-8 text. Save it as UTF-8')
  if (/^\s*</.test(text)) throw unusable('the document is HTML or XML, not JSON or YAML')
  try {
    return JSON.parse(text)
  } catch {
    // YAML covers JSON, and its errors have a line.
  }
  try {
    return load(text, { schema: YAML_SCHEMA, json: true })
  } catch (error) {
    throw unusable(`the document is neither JSON nor YAML: ${messageOf(error).slice(0, 500)}`)
  }
}

function rootOf(source: unknown): Fields {
  if (isThenable(source)) throw unusable('the document is a promise. Await it first')
  const text = source instanceof Uint8Array ? decode(source) : source
  const root = typeof text === 'string' ? parse(text.replace(/^\ufeff+/, '')) : source
  if (typeof root === 'string' || root instanceof URL) {
    throw unusable('the document must be an object or its text, not a path or a URL. Read or fetch it first')
  }
  if (!isObject(root)) throw wrongOption(OWNER, 'the document', 'an object, or JSON or YAML text', root)
  const version = root.openapi ?? root.swagger ?? root.swaggerVersion
  if (version === undefined) {
    throw unusable('this is no OpenAPI document: it has neither an "openapi" nor a "swagger" field')
  }
  if (!/^[23](\.|$)/.test(String(version as string))) {
    throw unusable(`the document's version is ${describeValue(version)}. OpenAPI 3 and Swagger 2 are read`)
  }
  return root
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
  ) {
    this.isSwagger = root.openapi === undefined
    this.hasJsonSchema = Number.parseFloat(String(root.openapi)) >= 3.1
  }

  static async read(source: unknown): Promise<ApiDocument> {
    const root = rootOf(source)
    const options = { resolve: { external: false, file: false, http: false } } as const
    // Without the version, the parser gives up on no document for one bad `$id`.
    return new ApiDocument(root, await resolve({ ...root, openapi: undefined }, options))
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

  /** `schema`, what it refers to, and the members of the `combinators` among those. */
  partsOf(schema: unknown, combinators = ['allOf', 'anyOf', 'oneOf']): Fields[] {
    const parts = new Set(isObject(schema) ? [schema] : [])
    for (const part of parts) {
      const members = combinators.flatMap((keyword) => part[keyword])
      if (typeof part.$ref === 'string') members.push(this.targetOf(part.$ref))
      for (const member of members) if (isObject(member)) parts.add(member)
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
    this.unresolved.add(reference)
    return undefined
  }
}

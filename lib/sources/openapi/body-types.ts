// The media types in which an operation takes its body, and which of them a value goes in.
import { isDeepStrictEqual } from 'node:util'
import { type Fields, isObject } from '../../base/objects.js'
import { entriesOf, listOf } from '../../base/schema-document.js'
import type { ApiDocument } from './document.js'
import { BadArgument } from './errors.js'
import { isFileSchema, isFileValue, isNamedFile } from './files.js'
import {
  BYTES,
  essenceOf,
  isStructured,
  isTwinOfJson,
  JSON_TYPE,
  kindOfMedia,
  type Media,
  mediaOf,
  valueKindsOf,
} from './media.js'

export const JSON_PATCH = 'application/json-patch+json'
export const JSON_LINES = /(ndjson|jsonl|jsonlines)$/
/** Kubernetes takes JSON under it, which is YAML too. */
const APPLY_PATCH = 'application/apply-patch+yaml'

/** RFC 6902. Documents often give a JSON Patch the schema of an object, which no patch is. */
const JSON_PATCH_SCHEMA = {
  type: 'array',
  items: {
    type: 'object',
    properties: { op: { type: 'string' }, path: { type: 'string' }, from: { type: 'string' }, value: {} },
    required: ['op', 'path'],
  },
}

export interface BodyType extends Omit<Media, 'schema'> {
  /** The JSON types of its values. Empty if the document does not say. */
  valueKinds: Set<unknown>
  /** Of an object: the fields that it declares, those that it requires, and those that hold files. */
  fields: Set<string>
  required: string[]
  files: Set<string>
}

export interface DeclaredBodyType extends BodyType {
  schema: unknown
}

/** A range becomes the type that its schema suggests. */
function definite(media: Media, document: ApiDocument): Media {
  const { kind, type, essence, schema } = media
  if (essence === APPLY_PATCH) return { ...media, kind: 'json' }
  if (kind !== 'any' && !(kind === 'json' && type.includes('*'))) return media
  if (kind === 'any' && document.partsOf(schema).some(isFileSchema)) return { ...media, kind: 'binary' }
  const isText = kind === 'any' && [...valueKindsOf(schema, document)].join() === 'string'
  const chosen = isText ? 'text/plain' : JSON_TYPE
  return { ...media, kind: isText ? 'text' : 'json', type: chosen, essence: chosen }
}

function withPatchAsList(media: Media, offered: Media[], method: string, document: ApiDocument): Media[] {
  if (media.essence !== JSON_PATCH || valueKindsOf(media.schema, document).has('array')) return [media]
  // ASP.NET lists this type for every JSON body.
  const isOnlyListed = offered.some(({ essence }) => essence === JSON_TYPE)
  if (method !== 'PATCH') return isOnlyListed ? [] : [media]
  return [{ ...media, schema: JSON_PATCH_SCHEMA }]
}

function described(media: Media, document: ApiDocument): DeclaredBodyType {
  const { kind, schema } = media
  const properties = document.partsOf(schema).flatMap((part) => entriesOf(part.properties))
  const holdsFiles = ([, property]: [string, unknown]): boolean =>
    document.partsOf(property, ['allOf', 'anyOf', 'oneOf', 'items']).some(isFileSchema)
  const namesOf = (entries: [string, unknown][]): Set<string> => new Set(entries.map(([name]) => name))
  return {
    ...media,
    schema,
    valueKinds: valueKindsOf(schema, document),
    fields: namesOf(properties),
    required: document.partsOf(schema, ['allOf']).flatMap((part) => listOf(part.required).map(String)),
    files: namesOf(kind === 'multipart' ? properties.filter(holdsFiles) : []),
  }
}

/** Best first. `stated` is the one value of a `Content-Type` parameter, which says more than a plain `content`. */
export function bodyTypesOf(
  content: unknown,
  method: string,
  stated: unknown,
  document: ApiDocument,
): DeclaredBodyType[] {
  const listed = mediaOf(content, document).map((media) => definite(media, document))
  const offered: Media[] =
    listed.length > 0 ? listed : [{ type: JSON_TYPE, essence: JSON_TYPE, kind: 'json', encoding: {} }]
  if (
    offered.length === 1 &&
    typeof stated === 'string' &&
    essenceOf(stated) &&
    kindOfMedia(stated) === offered[0]!.kind
  )
    offered[0] = { ...offered[0]!, type: stated, essence: essenceOf(stated) }
  return offered
    .filter((media) => !(isTwinOfJson(media, offered) && isStructured(media.schema, document)))
    .filter(
      (media, index, all) =>
        !all
          .slice(0, index)
          .some(
            ({ essence, schema }) => essence === media.essence && isDeepStrictEqual(schema, media.schema),
          ),
    )
    .flatMap((media) => withPatchAsList(media, offered, method, document))
    .map((media) => described(media, document))
}

/** Whether types that mean different things take the same values, so that only the program can say which it means. */
export function isOpenChoice(types: BodyType[]): boolean {
  const count = (kind: string): number =>
    types.filter((type) => type.kind === kind && type.essence !== JSON_PATCH).length
  const isPlainJson = types.every(
    ({ essence }) => !/patch|^application\/vnd/.test(essence) || essence === JSON_PATCH,
  )
  return count('text') > 1 || count('binary') > 1 || (count('json') > 1 && !isPlainJson)
}

function kindOfValue(value: unknown): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value === 'bigint' ? 'number' : typeof value
}

function canHold({ kind, essence, valueKinds }: BodyType, value: unknown): boolean {
  const valueKind = kindOfValue(value)
  if (kind === 'binary') return isFileValue(value)
  if (kind === 'text') return typeof value !== 'object' || (Array.isArray(value) && JSON_LINES.test(essence))
  if (kind !== 'json') return isObject(value) || (kind === 'form' && typeof value === 'string')
  if (valueKinds.size === 0) return valueKind !== 'array' || !essence.includes('merge-patch')
  return valueKinds.has(valueKind) || (valueKind === 'number' && valueKinds.has('integer')) || value === null
}

function isNamedBy({ essence }: BodyType, { mimeType, filename }: Fields): boolean {
  if (typeof mimeType === 'string')
    return essenceOf(mimeType) === essence || essence === `${mimeType.split('/')[0]}/*`
  const extension = typeof filename === 'string' && /\.(\w+)$/.exec(filename.toLowerCase())?.[1]
  return essence.endsWith(`/${extension === 'jpg' ? 'jpeg' : extension}`)
}

/** Higher for a type that is more plainly meant. */
function fitOf(type: BodyType, value: unknown): number {
  const { kind, essence, valueKinds, fields, required, files } = type
  if (kind === 'text') return /(xml|html)$/.test(essence) === /^\s*</.test(String(value)) ? 1 : 0
  if (kind === 'binary') return isObject(value) && isNamedBy(type, value) ? 2 : Array.isArray(value) ? -1 : 0
  if (Array.isArray(value))
    return essence === JSON_PATCH && value.every((item) => isObject(item) && 'op' in item) ? 1 : 0
  if (!isObject(value)) return kind === 'json' && valueKinds.size > 0 ? 1 : -1
  const keys = Object.keys(value).filter((key) => value[key] !== undefined)
  const holdsFile = (key: string): boolean =>
    files.has(key) ? value[key] !== null : kind === 'multipart' && [value[key]].flat().some(isNamedFile)
  if (keys.some(holdsFile)) return 3
  const isStranger = fields.size > 0 ? keys.some((key) => !fields.has(key)) : isFileValue(value)
  const isLacking = required.some((key) => !keys.includes(key))
  // Only a server-side apply that the program asks for by name takes over the fields of an object.
  return -Number(isStranger) - Number(isLacking) - Number(essence === APPLY_PATCH)
}

function typeNamed(types: BodyType[], name: string): BodyType[] {
  const essence = essenceOf(name)
  const named = types.filter((type) => type.essence === essence)
  if (named.length > 0 || !essence) return named
  // A store of files takes any type, and JSON is JSON under any name.
  const isOpen = ({ kind, essence: own }: BodyType): boolean =>
    kind === 'binary' ? own === BYTES || own.includes('*') : own === JSON_TYPE && kindOfMedia(name) === 'json'
  return types.filter(isOpen).map((type) => ({ ...type, type: name, essence }))
}

const WANTED = { binary: 'a file', text: 'a string', form: 'an object', multipart: 'an object' } as Record<
  string,
  string
>

function describeType({ kind, essence, valueKinds }: BodyType): string {
  const wanted =
    essence === JSON_PATCH && valueKinds.has('array') ? 'a list like [{ op, path, value }]' : WANTED[kind]
  return `${wanted ?? ([...valueKinds].join(' or ') || 'an object')} for ${essence}`
}

/** `named` is the `Content-Type` that the program gave. */
export function chooseBodyType(offered: BodyType[], value: unknown, named?: unknown): BodyType {
  const listed = offered.map(({ essence }) => essence).join(', ')
  const types = typeof named === 'string' ? typeNamed(offered, named) : offered
  if (types.length === 0) throw new BadArgument(`/Content-Type must be one of ${listed}`)
  // The core has held the value against the schema of an only type, and knows more than `canHold`.
  const isOnly = offered.length === 1 && types[0]!.essence !== JSON_PATCH
  const able = isOnly ? types : types.filter((type) => canHold(type, value))
  if (able.length === 0) throw new BadArgument(`/body must be ${types.map(describeType).join(', or ')}`)
  const best = able.reduce((kept, type) => (fitOf(type, value) > fitOf(kept, value) ? type : kept))
  if (best.kind !== 'binary' || typeof named === 'string' || (isObject(value) && isNamedBy(best, value)))
    return best

  const forFiles = able.filter(({ kind }) => kind === 'binary')
  const open = forFiles.find(({ essence }) => essence === BYTES || essence.includes('*'))
  if (open) return open
  const isOtherType =
    isObject(value) && typeof value.mimeType === 'string' && essenceOf(value.mimeType) !== BYTES
  if (forFiles.length === 1 && !isOtherType) return best
  throw new BadArgument(`/body must be { base64, mimeType }, with a mimeType out of ${listed}`)
}

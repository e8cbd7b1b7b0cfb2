// What a media type says about the way in which a body is written.
import { isDeepStrictEqual, MIMEType } from 'node:util'
import type { Fields } from '../../base/objects.js'
import { entriesOf, kindsOf } from '../../base/schema-document.js'
import { type ApiDocument, fieldsOf } from './document.js'

export const JSON_TYPE = 'application/json'
export const FORM = 'application/x-www-form-urlencoded'
export const MULTIPART = 'multipart/form-data'
export const BYTES = 'application/octet-stream'

/** In the order in which they are preferred. */
const KINDS = [
  ['json', /^[^/]+\/([^/]*\+)?(x-)?json$|^application\/x-amz-json/],
  ['form', /^application\/x-www-form-urlencoded$/],
  ['multipart', /^multipart\/form-data$/],
  ['any', /^(\*|application)\/\*$/],
  [
    'text',
    /^text\/|[/+.-](xml|yaml|ndjson|jsonl|jsonlines|json-seq|javascript|graphql|sql|csv|jwt|html|diff|patch|raw|sha)$/,
  ],
] as const
/** What frameworks list beside JSON, unasked, as other spellings of the same data. */
const OTHER_SPELLING = /(xml|yaml|protobuf|cbor|cbor-seq|msgpack|smile|javascript|plain|html|octet-stream)$/

export type MediaKind = (typeof KINDS)[number][0] | 'binary'

/** Without parameters such as `charset`. Of a list, the first. Empty for what is no media type. */
export function essenceOf(mediaType: string): string {
  try {
    return new MIMEType(mediaType.split(',')[0]!).essence
  } catch {
    return ''
  }
}

function kindOfEssence(essence: string): MediaKind {
  return KINDS.find(([, pattern]) => pattern.test(essence))?.[0] ?? 'binary'
}

export function kindOfMedia(mediaType: string): MediaKind {
  return kindOfEssence(essenceOf(mediaType))
}

export interface Media {
  /** As the document writes it. */
  type: string
  essence: string
  kind: MediaKind
  schema?: unknown
  encoding: Fields
}

function rankOf({ essence, kind }: Media): number {
  if (essence === JSON_TYPE) return -1
  return kind === 'binary' ? KINDS.length : KINDS.findIndex(([name]) => name === kind)
}

/** The entries of a `content`, best first. */
export function mediaOf(content: unknown, document: ApiDocument): Media[] {
  return entriesOf(content)
    .flatMap(([type, media]) => {
      const essence = /^[ -~]+$/.test(type) && essenceOf(type)
      if (!essence) return []
      const { schema, encoding } = fieldsOf(document.follow(media))
      return { type, essence, kind: kindOfEssence(essence), schema, encoding: fieldsOf(encoding) }
    })
    .sort((a, b) => rankOf(a) - rankOf(b))
}

/** The JSON types that a schema allows. Empty if it does not say. */
export function valueKindsOf(schema: unknown, document: ApiDocument): Set<unknown> {
  const kinds = document
    .partsOf(schema)
    .flatMap((part) => [...kindsOf(part), part.properties && 'object', part.items && 'array'])
  return new Set(kinds.filter(Boolean))
}

export function isStructured(schema: unknown, document: ApiDocument): boolean {
  const kinds = valueKindsOf(schema, document)
  return kinds.has('object') || kinds.has('array')
}

/** Whether it is only XML, YAML or the like of data that is also `offered` as JSON, which a program would rather have. */
export function isTwinOfJson(media: Media, offered: Media[]): boolean {
  return (
    media.kind !== 'json' &&
    OTHER_SPELLING.test(media.essence) &&
    offered.some(({ kind, schema }) => kind === 'json' && isDeepStrictEqual(schema, media.schema))
  )
}

// What a media type says about the way in which a body is written.
import type { Fields } from '../../base/objects.js'
import { entriesOf } from '../../base/schema-document.js'
import { fieldsOf } from './document.js'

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

export type MediaKind = (typeof KINDS)[number][0] | 'binary'

/** Without parameters such as `charset`. */
export function essenceOf(mediaType: string): string {
  return mediaType.split(';')[0]!.trim().toLowerCase()
}

export function kindOfMedia(mediaType: string): MediaKind {
  const essence = essenceOf(mediaType)
  return KINDS.find(([, pattern]) => pattern.test(essence))?.[0] ?? 'binary'
}

export interface Media {
  type: string
  kind: MediaKind
  schema?: unknown
  encoding: Fields
}

function rankOf({ type, kind }: Media): number {
  if (essenceOf(type) === JSON_TYPE) return -1
  return kind === 'binary' ? KINDS.length : KINDS.findIndex(([name]) => name === kind)
}

/** The entries of a `content`, best first. */
export function mediaOf(content: unknown): Media[] {
  return entriesOf(content)
    .filter(([type]) => /^[ -~]+\/[ -~]+$/.test(type))
    .map(([type, media]) => {
      const { schema, encoding } = fieldsOf(media)
      return { type, kind: kindOfMedia(type), schema, encoding: fieldsOf(encoding) }
    })
    .sort((a, b) => rankOf(a) - rankOf(b))
}

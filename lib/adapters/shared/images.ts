// Takes the images out of an outcome, so that a model can see them and need not read their base64.
import { type Fields, isObject } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'

export interface ResultImage {
  type: 'image'
  /** In base64. */
  data: string
  mimeType: string
}

export interface SplitOutcome {
  /** In place of each image's `data` it says which attachment that is, or why it is none. The same object if there are no images. */
  outcome: CodeModeOutcome
  images: ResultImage[]
}

/** The types that every provider takes, by how their base64 starts. */
const SIGNATURES = {
  'image/png': 'iVBORw0KGg',
  'image/jpeg': '/9j/',
  'image/gif': 'R0lGOD',
  'image/webp': 'UklGR',
}
const DATA_URL = /^\s*data:(image\/[^;,]*)?[^,]*;base64,/i
const BASE64 = /^[\w+/-]+={0,2}$/

/** `data` is then base64, but the type may be any. Undefined for another value, such as an image given by its URL. */
function imageIn(value: Fields): ResultImage | undefined {
  if (value.type !== 'image' || typeof value.data !== 'string') return undefined
  const [prefix = '', prefixType] = DATA_URL.exec(value.data) ?? []
  const declared = prefixType ?? value.mimeType
  if (typeof declared !== 'string' || !/^image\//i.test(declared)) return undefined
  const given = value.data.slice(prefix.length).replace(/\s/g, '')
  if (!BASE64.test(given)) return undefined
  const data = given
    .replaceAll('-', '+')
    .replaceAll('_', '/')
    .padEnd(Math.ceil(given.length / 4) * 4, '=')
  // Providers refuse an image whose bytes are not of the type that it claims.
  const found = Object.entries(SIGNATURES).find(([, start]) => data.startsWith(start))?.[0]
  const mimeType = found ?? declared.split(';')[0]!.trim().toLowerCase().replace('/jpg', '/jpeg')
  return { type: 'image', data, mimeType }
}

export function splitImages(outcome: CodeModeOutcome): SplitOutcome {
  const images: ResultImage[] = []
  let changed = false
  function noteFor(image: ResultImage): string {
    changed = true
    if (Object.hasOwn(SIGNATURES, image.mimeType)) return `[attached as image ${images.push(image)}]`
    return '[not attached: a model can be shown only PNG, JPEG, GIF and WebP]'
  }
  function withoutImages(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(withoutImages)
    if (!isObject(value)) return value
    const image = imageIn(value)
    if (image) return { ...value, data: noteFor(image) }
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withoutImages(member)]))
  }
  const result = withoutImages(outcome.result)
  return { outcome: changed ? { ...outcome, result } : outcome, images }
}

// Takes the images out of an outcome, so that a model can see them and need not read their base64.
import { isObject } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'

export interface ResultImage {
  type: 'image'
  /** In base64. */
  data: string
  mimeType: string
}

export interface SplitOutcome {
  /** In place of each image's `data` it says which attachment that is. The same object if there are no images. */
  outcome: CodeModeOutcome
  images: ResultImage[]
}

function isImage(value: unknown): value is ResultImage {
  return (
    isObject(value) &&
    value.type === 'image' &&
    typeof value.data === 'string' &&
    typeof value.mimeType === 'string' &&
    value.mimeType.startsWith('image/')
  )
}

export function splitImages(outcome: CodeModeOutcome): SplitOutcome {
  const images: ResultImage[] = []
  function withoutImages(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(withoutImages)
    if (!isObject(value)) return value
    if (isImage(value)) {
      images.push({ type: 'image', data: value.data, mimeType: value.mimeType })
      return { ...value, data: `[attached as image ${images.length}]` }
    }
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withoutImages(member)]))
  }
  const result = withoutImages(outcome.result)
  return { outcome: images.length > 0 ? { ...outcome, result } : outcome, images }
}

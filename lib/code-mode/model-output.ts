// An outcome with images, as Mastra and the AI SDK show it to a model.
import type { CodeModeOutcome } from '../outcome.js'
import { splitImages } from './images.js'

export function mediaOutput(whole: CodeModeOutcome): unknown {
  const { outcome, images } = splitImages(whole)
  if (images.length === 0) return undefined
  const media = images.map(({ data, mimeType }) => ({ type: 'media', data, mediaType: mimeType }))
  return { type: 'content', value: [{ type: 'text', text: JSON.stringify(outcome) }, ...media] }
}

// A tool's output as each framework shows it to a model: images as images, and the rest as JSON.
import { isObject } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { type ResultImage, splitImages } from './images.js'

/** The output's JSON as text, then each image. Undefined when there are no images. */
export function contentParts<Text, Image>(
  output: unknown,
  textPart: (text: string) => Text,
  imagePart: (image: ResultImage) => Image,
): (Text | Image)[] | undefined {
  if (!isObject(output)) return undefined
  const { outcome, images } = splitImages(output as unknown as CodeModeOutcome)
  return images.length === 0 ? undefined : [textPart(JSON.stringify(outcome)), ...images.map(imagePart)]
}

export function typedText(text: string): { type: 'text'; text: string } {
  return { type: 'text', text }
}

/** Mastra passes the output, and takes undefined for "as it is". The AI SDK passes the call, and needs an answer. */
export function toModelOutput(given: unknown): unknown {
  if (isObject(given) && 'toolCallId' in given) {
    const value = contentParts(given.output, typedText, ({ data, mimeType }) => ({
      type: 'file',
      data: { type: 'data', data },
      mediaType: mimeType,
    }))
    return value ? { type: 'content', value } : { type: 'json', value: given.output }
  }
  const value = contentParts(given, typedText, ({ data, mimeType }) => ({
    type: 'media',
    data,
    mediaType: mimeType,
  }))
  return value && { type: 'content', value }
}

/** TanStack AI has no such hook, and takes content parts in place of the output. */
export function tanStackOutput(outcome: CodeModeOutcome): CodeModeOutcome {
  const parts = contentParts(
    outcome,
    (content) => ({ type: 'text', content }),
    ({ data, mimeType }) => ({ type: 'image', source: { type: 'data', value: data, mimeType } }),
  )
  return (parts as CodeModeOutcome | undefined) ?? outcome
}

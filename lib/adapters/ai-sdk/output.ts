import type { ResultImage } from '../shared/images.js'
import { modelView, typedText } from '../shared/model-view.js'

export type ImagePart = (image: ResultImage) => object

/** Version 7's form of an image, which version 6 cannot read. */
export function filePart({ data, mimeType }: ResultImage): object {
  return { type: 'file', data: { type: 'data', data }, mediaType: mimeType }
}

/** A tool result's `output`. */
export function aiSdkOutput(output: unknown, imagePart: ImagePart): { type: string; value: unknown } {
  const { json, parts } = modelView(output, typedText, imagePart)
  return parts ? { type: 'content', value: parts } : { type: 'json', value: json }
}

import type { ResultImage } from '../shared/images.js'
import { modelView, typedText } from '../shared/model-view.js'

/** Version 7's form of an image, which version 6 cannot read. */
export function filePart({ data, mimeType }: ResultImage): object {
  return { type: 'file', data: { type: 'data', data }, mediaType: mimeType }
}

/** Version 6's form, which version 7 takes with a warning. */
function imageDataPart({ data, mimeType }: ResultImage): object {
  return { type: 'image-data', data, mediaType: mimeType }
}

let imagePartInUse = imageDataPart

/** The SDK tells its version only by how it names the context among the options of `execute`. */
export function noteVersion(options: object): void {
  imagePartInUse = 'experimental_context' in options ? imageDataPart : filePart
}

/** A tool result's `output`. */
export function aiSdkOutput(output: unknown, imagePart = imagePartInUse): { type: string; value: unknown } {
  const { json, parts } = modelView(output, typedText, imagePart)
  return parts ? { type: 'content', value: parts } : { type: 'json', value: json }
}

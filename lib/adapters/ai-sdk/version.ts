// The form of an output that the installed version of the SDK reads. The root entry must not import this.
import { aiSdkOutput, filePart, type ImagePart } from './output.js'

/** Version 6's form, which version 7 takes with a warning. */
const imageDataPart: ImagePart = ({ data, mimeType }) => ({ type: 'image-data', data, mediaType: mimeType })

export async function installedSdkOutput(output: unknown): Promise<ReturnType<typeof aiSdkOutput>> {
  const newest = aiSdkOutput(output, filePart)
  if (newest.type === 'json') return newest
  const { default: sdk } = await import('ai/package.json', { with: { type: 'json' } })
  return parseInt(sdk.version) >= 7 ? newest : aiSdkOutput(output, imageDataPart)
}

// What a model is shown of a tool's output: images as images, and the rest as JSON of a bounded size.
import { isObject } from '../../base/objects.js'
import type { CodeModeOutcome, PendingCall } from '../../base/outcome.js'
import { type ResultImage, splitImages } from './images.js'

const MAX_PENDING = 10
const MAX_ARGUMENTS_LENGTH = 300

/** The arguments, or the start of their JSON. */
export function shortened(args: unknown, maxLength: number): unknown {
  const json = JSON.stringify(args) as string | undefined
  return json === undefined || json.length <= maxLength
    ? args
    : `${json.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '')}…`
}

function withFewPending(outcome: CodeModeOutcome, all: PendingCall[]): CodeModeOutcome {
  const pending = all
    .slice(0, MAX_PENDING)
    .map((call) => ({ ...call, args: shortened(call.args, MAX_ARGUMENTS_LENGTH) }))
  return {
    ...outcome,
    pending,
    ...(all.length > MAX_PENDING && { pendingOmitted: all.length - MAX_PENDING }),
  }
}

export interface ModelView<Part> {
  /** The output itself, if nothing had to be taken out. */
  json: unknown
  /** Where there are images: `json` as text, then each of them. */
  parts?: Part[]
}

export function modelView<Text, Image>(
  output: unknown,
  textPart: (text: string) => Text,
  imagePart: (image: ResultImage) => Image,
): ModelView<Text | Image> {
  if (!isObject(output)) return { json: output }
  const whole = output as unknown as CodeModeOutcome
  if (Array.isArray(whole.pending)) return { json: withFewPending(whole, whole.pending) }
  const { outcome: json, images } = splitImages(whole)
  return images.length === 0
    ? { json }
    : { json, parts: [textPart(JSON.stringify(json)), ...images.map(imagePart)] }
}

export function typedText(text: string): { type: 'text'; text: string } {
  return { type: 'text', text }
}

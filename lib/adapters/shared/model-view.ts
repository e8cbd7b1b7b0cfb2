// What a model is shown of a tool's output: images as images, and the rest as JSON of a bounded size.
import { isObject } from '../../base/objects.js'
import type { CodeModeOutcome, PendingCall } from '../../base/outcome.js'
import { type ResultImage, splitImages } from './images.js'
import { groupsOf, MAX_LISTED_CALLS, shortened } from './plan-view.js'

const MAX_ARGUMENTS_LENGTH = 300

function withFewPending(outcome: CodeModeOutcome, all: PendingCall[]): object {
  const pending = all
    .slice(0, MAX_LISTED_CALLS)
    .map((call) => ({ ...call, args: shortened(call.args, MAX_ARGUMENTS_LENGTH) }))
  return {
    ...outcome,
    pending,
    ...(outcome.plan &&
      all.length > MAX_LISTED_CALLS && { plan: { ...outcome.plan, groups: groupsOf(all) } }),
    ...(all.length > MAX_LISTED_CALLS && { pendingOmitted: all.length - MAX_LISTED_CALLS }),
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

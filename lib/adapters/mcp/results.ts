// An outcome as the result of a `tools/call`.
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { ResultImage } from '../shared/images.js'
import { modelView, typedText } from '../shared/model-view.js'

type Block = { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string }

// An interface would not fit the SDK's open result types.
export type CallResult = { content: Block[]; isError?: boolean }

/** A client refuses a whole reply for one bad image, which would lose the outcome of a run that has happened. */
function imageBlock({ data, mimeType }: ResultImage, index: number): Block {
  try {
    atob(data)
    return { type: 'image', data, mimeType }
  } catch {
    return { type: 'text', text: `Image ${index + 1} is not attached: its data is not base64.` }
  }
}

export function resultOf(outcome: CodeModeOutcome): CallResult {
  let count = 0
  const { json, parts } = modelView(outcome, typedText, (image) => imageBlock(image, count++))
  return { content: parts ?? [typedText(JSON.stringify(json))], isError: !outcome.success }
}

export function textResult(text: string, isError?: true): CallResult {
  return { content: [typedText(text)], ...(isError && { isError }) }
}

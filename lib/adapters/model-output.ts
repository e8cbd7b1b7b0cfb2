import { isObject } from '../base/objects.js'
import { aiSdkOutput, filePart } from './ai-sdk/output.js'
import { mastraOutput } from './mastra/code-tool.js'

/** The code tool's hook of this name. Mastra passes the output, and the AI SDK the call. */
export function toModelOutput(given: unknown): unknown {
  return isObject(given) && 'toolCallId' in given ? aiSdkOutput(given.output, filePart) : mastraOutput(given)
}

// Vercel's @ai-sdk/code-mode, through its own tool. It strips types and validates inputs itself.
import { loadPeer } from '../peers/load.js'
import { failure } from './failure.js'

/** Our own `maxCalls`. Its defaults, 256 in all and 32 at once, would fail the workloads of 500 calls. */
const MAX_CALLS = 10_000

/**
 * @param {import('./index.js').Limits} limits
 * @returns {Promise<import('./index.js').Engine>}
 */
export async function open({ memoryLimitMb, timeout }) {
  const { experimental_createCodeModeTool: createCodeModeTool } = await loadPeer('@ai-sdk/code-mode')
  const executionPolicy = {
    timeoutMs: timeout,
    memoryLimitBytes: memoryLimitMb * 2 ** 20,
    maxBridgeRequests: MAX_CALLS,
    maxInFlightBridgeRequests: MAX_CALLS,
  }
  return {
    withTools(tools) {
      const tool = createCodeModeTool(tools, { executionPolicy })
      return async (code) => {
        const js = code.replaceAll('external_', 'tools.')
        try {
          return { success: true, result: await tool.execute({ js }, { toolCallId: 'call', messages: [] }) }
        } catch (error) {
          return failure(error)
        }
      }
    },
  }
}

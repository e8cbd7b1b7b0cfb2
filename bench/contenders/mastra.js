// Mastra's own stdio transport in its own LocalSandbox, called directly and so without validation.
import { tmpdir } from 'node:os'

/**
 * By a computed name, which keeps Mastra's large declarations out of type checking.
 * @param {string} entry
 */
const loadMastra = (entry) => import(`@mastra/core/${entry}`)

/**
 * @param {import('./index.js').Limits} limits
 * @returns {Promise<import('./index.js').Engine>}
 */
export async function open({ timeout }) {
  process.env.MASTRA_TELEMETRY_DISABLED = '1'
  const { StdioCodeModeTransport } = await loadMastra('tools')
  const { LocalSandbox } = await loadMastra('workspace')
  const sandbox = new LocalSandbox({ workingDirectory: tmpdir() })
  const transport = new StdioCodeModeTransport()
  return {
    withTools(tools) {
      /** @type {(id: string, input: unknown) => Promise<unknown>} */
      const dispatch = (id, input) => tools[id].execute(input)
      return (program) => transport.run({ sandbox, program, toolIds: Object.keys(tools), dispatch, timeout })
    },
    close: () => sandbox.destroy(),
  }
}

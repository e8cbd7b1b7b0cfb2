// The writes of the benchmark as a DBOS workflow, with a step for each call.
import { loadPeer } from '../peers/load.js'

/**
 * @param {string} url
 * @param {(input: { n: number }) => Promise<number>} write
 */
export async function openDbos(url, write) {
  const { DBOS } = await loadPeer('@dbos-inc/dbos-sdk')
  const step = DBOS.registerStep(write, { name: 'write' })
  /** @param {number} count */
  async function sequence(count) {
    let sum = 0
    for (let n = 0; n < count; n++) sum += await step({ n })
    return sum
  }
  /** @param {number} count */
  async function together(count) {
    const replies = await Promise.all(Array.from({ length: count }, (_, n) => step({ n })))
    return replies.reduce((sum, reply) => sum + reply, 0)
  }
  const workflows = { sequence: DBOS.registerWorkflow(sequence), together: DBOS.registerWorkflow(together) }
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: url, logLevel: 'error', enableOTLP: false })
  await DBOS.launch()
  return { ...workflows, close: () => DBOS.shutdown() }
}

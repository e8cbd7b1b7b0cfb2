// Who takes part, and what each needs.
import { installFromProject, installIsolatedVm, installPeer, NODE_MAJOR } from '../peers/install.js'

/**
 * @typedef {{ description?: string, inputSchema: any, execute(input: any): Promise<unknown> }} Tool
 * @typedef {{ success: boolean, result?: unknown, error?: { name: string, message: string } }} Outcome
 * @typedef {(code: string, context?: object) => Promise<Outcome>} Run
 * @typedef {{ memoryLimitMb: number, timeout: number }} Limits
 *
 * @typedef {object} Engine
 * @property {(tools: Record<string, Tool>, config?: object) => Run} withTools Only ours take `config` and `context`.
 * @property {() => Promise<unknown>} [close]
 *
 * @typedef {object} Contender
 * @property {string} label
 * @property {string} adapter The module in this folder whose `open(limits, name)` resolves to an `Engine`.
 * @property {number} waitingRuns How many runs are held open to measure their memory.
 * @property {boolean} [ours]
 * @property {boolean} [processPerRun] It starts Node for each run, and so has little to warm up.
 * @property {number} [minNode]
 * @property {string} [needsVariable]
 * @property {() => string} [install] Returns the installed version.
 */

/** @type {Record<string, Contender>} */
export const CONTENDERS = {
  isolate: { label: 'Isolate transport', adapter: 'ours', ours: true, waitingRuns: 20_000 },
  process: { label: 'Process transport', adapter: 'ours', ours: true, waitingRuns: 20_000 },
  quickjs: { label: 'QuickJS transport', adapter: 'ours', ours: true, waitingRuns: 20_000 },
  stdio: { label: 'Stdio transport', adapter: 'ours', ours: true, waitingRuns: 16, processPerRun: true },
  e2b: {
    label: 'E2B transport',
    adapter: 'ours',
    ours: true,
    waitingRuns: 0,
    minNode: 22,
    needsVariable: 'E2B_API_KEY',
    processPerRun: true,
    install: () => `SDK ${installFromProject('e2b')}`,
  },
  'isolated-vm': {
    label: 'isolated-vm',
    adapter: 'isolated-vm',
    waitingRuns: 1000,
    install: installIsolatedVm,
  },
  'quickjs-emscripten': {
    label: 'quickjs-emscripten',
    adapter: 'quickjs-emscripten',
    waitingRuns: 1000,
    install: () => installPeer('quickjs-emscripten'),
  },
  'ai-sdk': {
    label: '@ai-sdk/code-mode',
    adapter: 'ai-sdk',
    waitingRuns: 16,
    minNode: 22,
    install: () => installPeer('@ai-sdk/code-mode'),
  },
  mastra: {
    label: 'Mastra stdio',
    adapter: 'mastra',
    waitingRuns: 16,
    minNode: 22,
    processPerRun: true,
    install: () => installFromProject('@mastra/core'),
  },
}

/**
 * Installs what a contender needs, or says why it cannot run here.
 * @param {string} name
 * @returns {{ version?: string, skipped?: string }}
 */
export function prepareContender(name) {
  const { minNode = 0, needsVariable, install } = CONTENDERS[name]
  if (NODE_MAJOR < minNode) return { skipped: `needs Node ${minNode} or later` }
  if (needsVariable && !process.env[needsVariable]) return { skipped: `needs ${needsVariable}` }
  try {
    return { version: install?.() }
  } catch (error) {
    console.error(/** @type {Error} */ (error).message.slice(-2000))
    return { skipped: 'could not be installed' }
  }
}

/**
 * @param {string} name
 * @param {Limits} limits
 * @returns {Promise<Engine>}
 */
export async function openEngine(name, limits) {
  const { open } = await import(`./${CONTENDERS[name].adapter}.js`)
  return open(limits, name)
}

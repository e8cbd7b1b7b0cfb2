// `npm start` answers one question with one program. `npm start -- my-program.ts` runs yours on the same tools.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, IsolatedVmCodeModeTransport } from 'codemode-isolate'
import { answer, failure, section, sparedBytes, timeline } from './report.js'
import { shopTools } from './tools.js'

const QUESTION = 'What are the top 5 products and the average rating of each?'
/** The data is local. A delay like a real API's makes the timeline show which calls overlap. */
const LATENCY_MS = 40

/**
 * @template {{ execute(input: any): Promise<unknown> }} Tool
 * @param {Tool} tool
 * @returns {Tool}
 */
const withLatency = (tool) => ({
  ...tool,
  execute: (input) => sleep(LATENCY_MS).then(() => tool.execute(input)),
})

/** @param {string | URL} path */
function readProgram(path) {
  try {
    return readFileSync(path, 'utf8')
  } catch (error) {
    console.error(`Cannot read the program: ${/** @type {Error} */ (error).message}`)
    console.error('Usage: npm start [-- my-program.ts]')
    process.exit(2)
  }
}

const [ownProgram, ...extra] = process.argv.slice(2)
if (extra.length > 0) {
  console.error('Give one program at a time: npm start -- my-program.ts')
  process.exit(2)
}
const code = readProgram(ownProgram ?? new URL('program.ts', import.meta.url))

/** @type {import('codemode-isolate').CodeModeTrace['calls']} */
let calls = []
const { tool } = createCodeMode(
  {
    tools: {
      getTopProducts: withLatency(shopTools.getTopProducts),
      getProductRatings: withLatency(shopTools.getProductRatings),
    },
    onTrace: (trace) => void (calls = trace.calls),
  },
  new IsolatedVmCodeModeTransport(),
)

if (!ownProgram) section('Question', QUESTION)
section(ownProgram ? `Program (${ownProgram})` : 'Program, as a model would write it', code.trimEnd())

const outcome = await tool.execute({ code })

if (outcome.logs.length > 0) section('Logs', outcome.logs.join('\n'))
if (outcome.warnings) section('Warnings', outcome.warnings.join('\n'))
if (outcome.error) section('Error', failure(outcome.error))
else section('Answer', answer(outcome.result))
if (calls.length > 0) {
  section(
    `Timeline, from the run's trace (each tool has ${LATENCY_MS} ms of simulated latency)`,
    timeline(calls),
  )
  section('Bytes the model was spared', sparedBytes(calls, outcome))
}
console.log()
process.exitCode = outcome.success ? 0 : 1

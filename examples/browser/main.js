// `npx vite examples/browser` serves this page.
import { createCodeMode, createCodeModeTypes, QuickJsCodeModeTransport } from 'codemode-isolate/quickjs'
import { byId } from './dom.js'
import { editor } from './editor.js'
import { showCode } from './highlight.js'
import { showPrograms } from './programs.js'
import { showClock, showLog, showOutcome, showStart, showTimeline } from './view.js'

const TIMEOUT_MS = 3000
const MEMORY_LIMIT_MB = 64
/** The engine comes over the network, which may be slow. */
const LOADING_MS = 300_000

/**
 * The data is local. A delay like a real API's makes the timeline show which calls overlap.
 * @param {{ execute(input: any): Promise<unknown> }} tool
 */
const withLatency = (tool) => ({
  ...tool,
  /** @param {unknown} input */
  async execute(input) {
    await new Promise((resolve) => setTimeout(resolve, 60 + 80 * Math.random()))
    return tool.execute(input)
  },
})

// Before anything is loaded, so that the page can be read and edited meanwhile.
let isLoaded = false
showPrograms(run)

// The shop's data and zod get a chunk of their own, which keeps each under the size that Vite warns of.
const { shopTools } = await import('../shop/tools.js')
const tools = Object.fromEntries(Object.entries(shopTools).map(([id, tool]) => [id, withLatency(tool)]))
const transport = new QuickJsCodeModeTransport({ memoryLimitMb: MEMORY_LIMIT_MB })
const { tool } = createCodeMode(
  {
    tools,
    timeout: TIMEOUT_MS,
    onEvent: (event) => event.type === 'log' && showLog(event.message),
    onTrace: showTimeline,
  },
  transport,
)

/** @type {{ controller: AbortController, finished: Promise<void> } | undefined} */
let latest

/** @param {boolean} running */
function showButtons(running) {
  byId('run').toggleAttribute('disabled', running)
  byId('stop').toggleAttribute('disabled', !running)
}

/** @param {AbortSignal} abortSignal */
async function runProgram(abortSignal) {
  const code = editor.text
  const started = performance.now()
  const tick = () => showClock(performance.now() - started)
  const clock = setInterval(tick, 50)
  showButtons(true)
  showStart()
  editor.markError(undefined)

  const outcome = await tool.execute({ code }, { abortSignal })

  clearInterval(clock)
  tick()
  showButtons(false)
  showOutcome(outcome)
  if (editor.text === code) editor.markError(outcome.error?.line)
}

/** The page shows one run, so a new one stops the last and waits for it. */
function run() {
  if (!isLoaded) return
  const previous = latest
  previous?.controller.abort('another run was started')
  const controller = new AbortController()
  latest = {
    controller,
    finished: Promise.resolve(previous?.finished).then(() => runProgram(controller.signal)),
  }
}

byId('limits').textContent = `Limits: ${TIMEOUT_MS / 1000} s, ${MEMORY_LIMIT_MB} MB`
byId('run').addEventListener('click', run)
byId('stop').addEventListener('click', () => latest?.controller.abort('Stop was pressed'))
addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return
  event.preventDefault()
  run()
})
showCode(byId('declarations'), createCodeModeTypes({ tools }).trim())
// The transport starts its worker for the first run, whose time would then include the wait for it.
await createCodeMode({ tools: {}, timeout: LOADING_MS }, transport).tool.execute({ code: 'return null' })
isLoaded = true
run()

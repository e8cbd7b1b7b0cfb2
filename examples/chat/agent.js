// The agent: a model, and a code mode whose writes wait as a plan and whose runs outlast the server.
import { isStepCount, streamText } from 'ai'
import { createCodeMode } from 'codemode-isolate'
import { isPaused, toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { shopTools } from './shop.js'

/**
 * @import { CodeModeOutcome, CodeModeStore } from 'codemode-isolate'
 * @import { Chat, Chats, Program } from './chats.js'
 */

const ROLE = "You help a shop's support team. Answer briefly, in plain text without Markdown."
const MAX_STEPS = 8
/** How long the model waits for a program. One that takes longer goes on as a job. */
const PROGRAM_WAIT_MS = 10_000

/** @type {CodeModeOutcome} */
const EXPIRED = {
  success: false,
  logs: [],
  error: { name: 'Expired', message: 'This waited too long, and has expired. Ask again to start afresh.' },
}

/** @param {{ model: import('ai').LanguageModel, modelTimeoutMs: number, store: CodeModeStore, chats: Chats }} parts */
export function createAgent({ model, modelTimeoutMs, store, chats }) {
  const mode = createCodeMode({
    tools: shopTools,
    store,
    conversation: ({ chat }) => chat.id,
    timeout: PROGRAM_WAIT_MS,
    approval: 'plan',
    // A run that a stopped server left behind goes on by itself, even if nobody has its page open.
    jobs: {
      context: (id) => ({ chat: chats.open(id) }),
      onOutcome: (_outcome, { chat }) => catchUp(chat),
    },
    onEvent: (event, { chat, toolCallId }) => chat.noteEvent(event, toolCallId),
  })
  const tools = { execute_typescript: toAiSdkTool(mode.tool) }
  let isStopping = false

  /** @param {Chat} chat */
  async function askModel(chat) {
    // The SDK's own timeouts for chunks begin only once the model's server has answered.
    const silence = new AbortController()
    const allow = (/** @type {number} */ ms) => setTimeout(() => silence.abort(), ms).unref()
    let timer = allow(modelTimeoutMs)
    const result = streamText({
      model,
      instructions: `${ROLE}\n\n${mode.instructions}`,
      messages: [...chat.messages],
      tools,
      toolsContext: /** @type {never} */ ({ execute_typescript: { chat } }),
      stopWhen: [isPaused, isStepCount(MAX_STEPS)],
      abortSignal: silence.signal,
      // After each step, so that the model knows of a program that ran even if a later request fails.
      onStepEnd: ({ response }) => void chat.messages.push(...response.messages),
      onError() {}, // The stream has it too.
    })
    for await (const part of result.stream) {
      clearTimeout(timer)
      if (part.type !== 'finish')
        timer = allow(modelTimeoutMs + (part.type.startsWith('tool-') ? PROGRAM_WAIT_MS : 0))
      if (part.type === 'text-delta') chat.addModelText(part.text)
      else if (part.type === 'tool-call' && !part.dynamic)
        chat.programOf(part.toolCallId).code = part.input.code
      else if (part.type === 'tool-result' && !part.dynamic && !part.preliminary)
        Object.assign(chat.programOf(part.toolCallId), { outcome: part.output, runId: part.output.runId })
      else if (part.type === 'abort')
        throw new Error('The model did not answer in time. Please send your message again.')
      else if (part.type === 'error') throw part.error
    }
  }

  /**
   * Hands the program's run its decisions, if it still lacks them. Gives the outcome, if there is a new one.
   * @param {Chat} chat
   * @param {Program} program
   */
  async function newOutcomeOf(chat, program) {
    const { runId = '', decisions } = program
    let run = await mode.runs.get(runId, { chat })
    let outcome
    if (decisions && run?.pending.some(({ callId }) => callId in decisions)) {
      outcome = await mode.resume(runId, decisions, { chat })
      run = await mode.runs.get(runId, { chat })
    }
    if (!run) return EXPIRED
    chat.noteRecord(program, run)
    if (run.status === 'succeeded' || run.status === 'failed') return run.outcome
    if (run.status !== 'paused') return outcome?.error?.name === 'Running' ? outcome : undefined
    const isAskedAlready = run.pending.every(({ callId }) =>
      program.outcome?.pending?.some((call) => call.callId === callId),
    )
    return isAskedAlready ? undefined : run.outcome
  }

  /**
   * Does whatever the chat is owed. All that it goes by is stored, so it is the same after a turn and after a restart.
   * @param {Chat} chat
   */
  const catchUp = (chat) =>
    chat.inTurn(async () => {
      for (const program of chat.unfinishedPrograms) {
        const outcome = isStopping ? undefined : await newOutcomeOf(chat, program)
        if (outcome && !isStopping) chat.replaceOutcome(program, outcome)
      }
      if (!chat.canAnswer || isStopping) return
      await askModel(chat).catch((error) => chat.addProblem(error))
      // The next server answers afresh.
      if (!isStopping) chat.endAnswer()
    })

  return {
    catchUp,

    /** Lets the refunds under way finish, and leaves the rest of each run to the next server. */
    stop() {
      isStopping = true
      return mode.drain({ graceMs: 5000 })
    },
  }
}

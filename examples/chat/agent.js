// The agent: a model, a code mode with a store, and the two ways in which a chat goes on.
import { isStepCount, streamText } from 'ai'
import { createCodeMode } from 'codemode-isolate'
import { isPaused, resumeMessages, toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { shopTools } from './shop.js'

/** @import { Chat } from './chats.js' */

const ROLE = "You help a shop's support team. Answer briefly, in plain text without Markdown."
const MAX_STEPS = 8

/**
 * @param {import('ai').LanguageModel} model
 * @param {import('codemode-isolate').CodeModeStore} store
 */
export function createAgent(model, store) {
  const mode = createCodeMode({
    tools: shopTools,
    store,
    conversation: ({ chat }) => chat.id,
    // Unlike the SDK's preliminary results, this also hears the calls of a resumed run.
    onEvent: (event, { context, toolCallId }) => context.chat.noteEvent(toolCallId, event),
  })
  const tools = { execute_typescript: toAiSdkTool(mode.tool) }

  /** @param {Chat} chat */
  async function askModel(chat) {
    const asked = [...chat.messages]
    const result = streamText({
      model,
      instructions: `${ROLE}\n\n${mode.instructions}`,
      messages: asked,
      tools,
      toolsContext: /** @type {never} */ ({ execute_typescript: { chat } }),
      stopWhen: [isPaused, isStepCount(MAX_STEPS)],
      // After each step, so that the model knows of a program that ran even if a later request fails.
      onStepEnd: ({ response }) => void chat.messages.push(...response.messages),
      onError() {}, // The stream has it too.
    })
    for await (const part of result.stream) {
      if (part.type === 'text-delta') chat.addModelText(part.text)
      else if (part.type === 'tool-call' && !part.dynamic) chat.addProgram(part.toolCallId, part.input.code)
      else if (part.type === 'tool-result' && !part.dynamic && !part.preliminary)
        chat.noteOutcome(part.toolCallId, part.output)
      else if (part.type === 'error') throw part.error
    }
  }

  return {
    /** @type {(chat: Chat, text: string) => Promise<void>} */
    async answer(chat, text) {
      chat.addUserText(text)
      await askModel(chat)
    },

    /** @type {(chat: Chat, decisions: Record<string, boolean>) => Promise<void>} */
    async resume(chat, decisions) {
      const resumed = await resumeMessages(mode.tool, chat.messages, decisions, { context: { chat } })
      chat.messages = resumed.messages
      for (const { toolCallId, output } of resumed.toolResults) {
        const run = await mode.runs.get(chat.pausedRunId(toolCallId), { context: { chat } })
        chat.noteRecord(toolCallId, run?.calls ?? [])
        chat.noteOutcome(toolCallId, output)
      }
      chat.save()
      if (resumed.pending.length === 0) await askModel(chat)
    },
  }
}

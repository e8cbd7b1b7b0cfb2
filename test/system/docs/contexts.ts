// The context's type under `tsc --strict`. It is compiled with the docs' samples, and never run.
import { generateText, type LanguageModel, streamText, type ToolSet } from 'ai'
import { createCodeMode, MemoryStore } from 'codemode-isolate'
import { toAiSdkTool } from 'codemode-isolate/ai-sdk'
import { toLangChainTool } from 'codemode-isolate/langchain'
import { createMcpServerFactory } from 'codemode-isolate/mcp'
import { toOpenAIAgentsTool } from 'codemode-isolate/openai-agents'

declare const model: LanguageModel
interface Session {
  tenantId: string
  chatId: number
}

const untyped = { code: toAiSdkTool(createCodeMode({ tools: {} }).tool) }
await generateText({ model, prompt: '', tools: untyped })
streamText({ model, prompt: '', tools: untyped, toolsContext: { code: { tenantId: 'acme' } } })
export const set: ToolSet = untyped

const mode = createCodeMode<Session>({
  tools: async ({ tenantId }) => ({ name: { execute: () => tenantId.toUpperCase() } }),
  store: new MemoryStore(),
  // @ts-expect-error The chat's id is a number.
  conversation: ({ tenantId, chatId }) => [tenantId, chatId.toUpperCase()],
  onEvent: (_event, { tenantId, toolCallId }) => [tenantId.length, toolCallId],
})
const tools = { code: toAiSdkTool(mode.tool) }
const { staticToolResults } = await generateText({
  model,
  prompt: '',
  instructions: await mode.instructionsFor({ tenantId: 'acme' }),
  tools,
  toolsContext: { code: { tenantId: 'acme', chatId: 1 } },
})
export const success: boolean = staticToolResults[0]!.output.success
// @ts-expect-error The outcome keeps its type.
export const logs: number = staticToolResults[0]!.output.logs
// @ts-expect-error A field is missing.
await generateText({ model, prompt: '', tools, toolsContext: { code: { tenantId: 'acme' } } })
// @ts-expect-error The context is missing.
await generateText({ model, prompt: '', tools })

export const others = [
  toLangChainTool(mode.tool),
  toOpenAIAgentsTool(mode.tool),
  createMcpServerFactory(mode),
]

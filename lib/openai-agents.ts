export { toOpenAIAgentsTool } from './frameworks/openai-agents-adapter.js'

export { type OpenAIAgentsToolOptions, toOpenAIAgentsTool } from './frameworks/openai-agents/adapter.js'

export { type OpenAIAgentsToolOptions, toOpenAIAgentsTool } from './adapters/openai-agents/adapter.js'

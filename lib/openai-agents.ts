export { toOpenAIAgentsTool } from './adapters/openai-agents.js'

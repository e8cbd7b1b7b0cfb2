export { type AiSdkTool, toAiSdkTool } from './adapters/ai-sdk/adapter.js'
export { isPaused, type ResumedMessages, resumeMessages } from './adapters/ai-sdk/pausing.js'

export { toAiSdkTool } from './frameworks/ai-sdk/adapter.js'
export { isPaused, type ResumedMessages, resumeMessages } from './frameworks/ai-sdk/pausing.js'

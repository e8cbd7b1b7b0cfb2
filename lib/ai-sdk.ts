export { toAiSdkTool } from './frameworks/ai-sdk-adapter.js'

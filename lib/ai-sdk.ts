export { toAiSdkTool } from './adapters/ai-sdk.js'

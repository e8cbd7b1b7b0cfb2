export { toLangChainTool } from './adapters/langchain/adapter.js'

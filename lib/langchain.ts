export { toLangChainTool } from './adapters/langchain.js'

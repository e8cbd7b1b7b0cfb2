export { toLangChainTool } from './frameworks/langchain/adapter.js'

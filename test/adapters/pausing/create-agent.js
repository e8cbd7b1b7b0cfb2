import { createAgent } from 'langchain'
import { drive as driveGraph } from './langgraph.js'

export const drive = (shop) => driveGraph(shop, { build: createAgent })

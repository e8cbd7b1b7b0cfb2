import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage } from '@langchain/core/messages'
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph'
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt'
import { toLangChainTool } from 'codemode-isolate/langchain'
import { ID } from './shop.js'

function scriptedModel(shop) {
  return new (class extends BaseChatModel {
    _llmType() {
      return 'script'
    }
    bindTools = () => this
    async _generate(messages) {
      const calls = shop.think(messages.find(({ type }) => type === 'tool')?.content)
      const message = new AIMessage({
        content: '',
        tool_calls: calls.map(({ id, input }) => ({ id, name: ID, args: input })),
      })
      return { generations: [{ text: '', message }] }
    }
  })({})
}

function stateGraph({ model, tools, checkpointer }) {
  return new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge('__start__', 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model')
    .compile({ checkpointer })
}

export function drive(shop, { build = stateGraph } = {}) {
  async function invoke(input) {
    // LangGraph's own checkpoints, carried between processes in a file.
    const checkpointer = Object.assign(new MemorySaver(), shop.load('checkpoints'))
    const graph = build({
      model: scriptedModel(shop),
      tools: [toLangChainTool(shop.mode.tool)],
      checkpointer,
    })
    const { __interrupt__: [interrupt] = [] } = await graph.invoke(input, {
      configurable: { thread_id: 'thread' },
      context: shop.context,
    })
    shop.save('checkpoints', { storage: checkpointer.storage, writes: checkpointer.writes })
    shop.save('request', interrupt?.value)
    return interrupt?.value.pending ?? []
  }
  return {
    start: () => invoke({ messages: [{ role: 'user', content: 'Refund' }] }),
    /** The node never finishes, so each invocation of the graph runs it again. */
    async deliverer() {
      const [{ id, input }] = shop.think()
      const tool = toLangChainTool(shop.mode.tool)
      const lost = new Error('The rest of the node failed')
      const graph = new StateGraph(MessagesAnnotation)
        .addNode('tools', async () => {
          shop.think((await tool.invoke({ type: 'tool_call', id, name: ID, args: input })).content)
          throw lost
        })
        .addEdge('__start__', 'tools')
        .compile({ checkpointer: new MemorySaver() })
      const config = { configurable: { thread_id: 'thread' } }
      await graph.invoke({ messages: [] }, { ...config, interruptBefore: ['tools'] })
      return async () => {
        const state = await graph
          .invoke(null, config)
          .catch((error) => (error === lost ? {} : Promise.reject(error)))
        return state.__interrupt__?.[0].value.pending ?? []
      }
    },
    answer: (resume) => invoke(new Command({ resume })),
  }
}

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
    })
    shop.save('checkpoints', { storage: checkpointer.storage, writes: checkpointer.writes })
    shop.save('request', interrupt?.value)
    return interrupt?.value.pending ?? []
  }
  return {
    start: () => invoke({ messages: [{ role: 'user', content: 'Refund' }] }),
    answer: (resume) => invoke(new Command({ resume })),
  }
}

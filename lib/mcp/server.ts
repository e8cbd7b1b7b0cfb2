// A code mode as an MCP server.
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  CallToolRequestSchema,
  type CallToolResult,
  type ContentBlock,
  ElicitResultSchema,
  ErrorCode,
  ImageContentSchema,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js'
import type { CodeMode, CodeModeSearchTool, CodeModeTool } from '../api/types.js'
import { messageOf } from '../base/objects.js'
import { describeValue, wrongOption } from '../base/options.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { type ResultImage, splitImages } from '../frameworks/images.js'
import { type Approver, CALLER_APPROVAL } from '../run/types.js'
import { approvalForm, isApproval } from './approval.js'
import { IDENTITY } from './identity.js'
import { cancellable } from './request.js'

const SERVER_INSTRUCTIONS =
  'This server runs TypeScript programs that call many tools in one step. ' +
  "The code tool's description says how to write them and which tools they can call."

function descriptorOf({ id, inputSchema }: CodeModeTool | CodeModeSearchTool, description: string): Tool {
  const schema = inputSchema['~standard'].jsonSchema.input() as Tool['inputSchema']
  return { name: id, description, inputSchema: schema }
}

/** The instructions go in the description: many clients ignore a server's, and those cannot change. */
function descriptorsOf({ tool, instructions, searchTool }: CodeMode): Tool[] {
  const descriptors = [descriptorOf(tool, instructions)]
  if (searchTool) {
    descriptors.push({
      ...descriptorOf(searchTool, searchTool.description),
      annotations: { readOnlyHint: true },
    })
  }
  return descriptors
}

/** The SDK refuses a whole reply for one bad image, which would lose the outcome of a run that has happened. */
function imageBlock({ data, mimeType }: ResultImage, index: number): ContentBlock {
  const image = ImageContentSchema.safeParse({
    type: 'image',
    data: data.replace(/^data:[^,]*;base64,/, ''),
    mimeType,
  })
  return image.data ?? { type: 'text', text: `Image ${index + 1} is not attached: its data is not base64.` }
}

function resultOf(whole: CodeModeOutcome): CallToolResult {
  const { outcome, images } = splitImages(whole)
  return {
    content: [{ type: 'text', text: JSON.stringify(outcome) }, ...images.map(imageBlock)],
    isError: !outcome.success,
  }
}

async function searchResult(searchTool: CodeModeSearchTool, args: unknown): Promise<CallToolResult> {
  try {
    const found = await searchTool.execute(args as { query: string })
    return { content: [{ type: 'text', text: JSON.stringify(found) }] }
  } catch (error) {
    return { content: [{ type: 'text', text: messageOf(error) }], isError: true }
  }
}

export function canElicit(server: Server): boolean {
  return server.getClientCapabilities()?.elicitation?.form !== undefined
}

/** Each request is served by the code mode that `current` gives at the time. */
export function serveCodeMode(current: () => CodeMode | Promise<CodeMode>, listChanged: boolean): Server {
  const server = new Server(IDENTITY, {
    capabilities: { tools: { listChanged } },
    instructions: SERVER_INSTRUCTIONS,
  })
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: descriptorsOf(await current()) }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { tool, searchTool } = await current()
    const { name, arguments: args = {} } = params
    if (name === searchTool?.id) return searchResult(searchTool, args)
    if (name !== tool.id) {
      const advice = `Tools are called from a program that is given to ${tool.id}.`
      throw new McpError(ErrorCode.InvalidParams, `There is no tool ${describeValue(name)}. ${advice}`)
    }
    const approver: { [CALLER_APPROVAL]?: Approver } = {
      async [CALLER_APPROVAL](request) {
        if (!canElicit(server)) throw new Error('this MCP client does not support elicitation')
        const question = { method: 'elicitation/create', params: approvalForm(request) } as const
        return isApproval(
          await cancellable(request.abortSignal, (options) =>
            extra.sendRequest(question, ElicitResultSchema, options),
          ),
        )
      },
    }
    return resultOf(
      await tool.execute(args as { code: string }, { abortSignal: extra.signal, mcp: extra, ...approver }),
    )
  })
  return server
}

/**
 * A server that offers the code tool, and the search tool if there is one. Connect it to a transport of the SDK.
 * Without `onApproval` in the config, approvals are asked of the client's user through elicitation.
 */
export function createMcpServer(codeMode: CodeMode): Server {
  if (typeof codeMode?.tool?.execute !== 'function' || typeof codeMode.instructions !== 'string') {
    throw wrongOption('createMcpServer', 'its argument', 'what createCodeMode returned', codeMode)
  }
  return serveCodeMode(() => codeMode, false)
}

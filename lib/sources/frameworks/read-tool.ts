// Recognises a tool by its shape, so that no framework need be loaded.
import { distance } from 'fastest-levenshtein'
import { type Fields, isObject } from '../../base/objects.js'
import { describeValue } from '../../base/options.js'
import type { HostTool } from '../../tools/host-tool.js'
import { FROM_MCP } from '../../tools/mcp-reply.js'
import { readPlainTool } from '../../tools/plain.js'
import { withReplyRule } from '../../tools/reply-rule.js'
import { isAiSdkMcpTool, readAiSdkMcpTool } from './ai-sdk-mcp.js'
import { readLangChainTool } from './langchain.js'
import { MASTRA_TOOL, readMastraTool } from './mastra.js'
import { readOpenAIAgentsTool } from './openai-agents.js'

/** A slip in one of these would silently switch a check off. */
const GUARDS = ['inputSchema', 'outputSchema', 'requireApproval', 'needsApproval']
const HARMLESS = new Set([...GUARDS, 'id', 'name', 'description', 'execute', 'serial', 'needsApprovalFn'])

function checkSpelling(id: string, tool: Fields): void {
  for (const key of Object.keys(tool)) {
    if (HARMLESS.has(key)) continue
    const meant = GUARDS.find((guard) => distance(key, guard) <= 2 && tool[guard] === undefined)
    if (meant) throw new TypeError(`Tool "${id}": unknown option "${key}". Did you mean "${meant}"?`)
  }
}

function readByShape(id: string, tool: Fields): HostTool {
  if (typeof tool.invoke === 'function') {
    if (tool.type === 'function' && 'parameters' in tool) return readOpenAIAgentsTool(id, tool)
    if (Array.isArray(tool.lc_namespace)) return readLangChainTool(id, tool)
  }
  if (typeof tool.execute !== 'function') {
    throw new TypeError(
      `Tool "${id}" cannot be called from a program: its execute is ${describeValue(tool.execute)}, not a function. ` +
        'Give a tool that runs at the provider or in the client to the agent directly',
    )
  }
  if (tool.__toolSide === 'client') {
    throw new TypeError(`Tool "${id}" cannot be called from a program: it runs in the client`)
  }
  if (MASTRA_TOOL in tool) return readMastraTool(id, tool)
  checkSpelling(id, tool)
  return isAiSdkMcpTool(tool) ? readAiSdkMcpTool(id, tool) : readPlainTool(id, tool)
}

/** MCP's annotations, where Mastra, the AI SDK, LangChain and TanStack AI keep them. OpenAI Agents drops them. */
function hintsOf({ mcp, metadata }: Fields): HostTool['hints'] {
  const annotations = [mcp, metadata, (metadata as Fields | undefined)?.mcp]
    .map((place) => (place as Fields | undefined)?.annotations)
    .find(isObject)
  if (!annotations) return undefined
  const { readOnlyHint, idempotentHint } = annotations
  return {
    readOnly: typeof readOnlyHint === 'boolean' ? readOnlyHint : undefined,
    idempotent: idempotentHint === true,
  }
}

/** Throws a TypeError that names the tool when it cannot be called or shown. */
export function readTool(id: string, tool: Fields): HostTool {
  const shaped = readByShape(id, tool)
  // An MCP tool follows the rule as it opens its envelope.
  const read = FROM_MCP in shaped || FROM_MCP in tool ? shaped : withReplyRule(id, shaped)
  const hints = hintsOf(tool)
  return hints ? { ...read, hints } : read
}

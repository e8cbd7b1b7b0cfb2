// The MCP client whose request a run serves, as its tools see it.
import type { Fields } from '../../base/objects.js'
import { callScopeOf } from '../../tools/host-tool.js'
import type { ToolContext } from '../../tools/types.js'

export interface Progress {
  progress: number
  total?: number
  message?: string
}

export interface McpQuestion {
  method: 'elicitation/create' | 'roots/list'
  params?: Fields
}

export interface McpCaller {
  conversation: string
  /** Whether a question of that kind can reach it now. */
  canAnswer(method: McpQuestion['method']): boolean
  ask(question: McpQuestion, signal?: AbortSignal): Promise<Fields>
  /** Whether it has been given a question, and has no request open. */
  isAway?: () => boolean
  /** Only when it has asked for progress. */
  onProgress?(progress: Progress): void
}

/** Undefined unless the call's run serves an MCP request. */
export function mcpCallerOf(context: ToolContext | undefined): McpCaller | undefined {
  return callScopeOf(context)?.caller.mcpClient as McpCaller | undefined
}

/** By a client's capabilities. An `elicitation` that names no mode means forms. */
export function canAnswer(capabilities: unknown, method: McpQuestion['method']): boolean {
  const { roots, elicitation } = (capabilities ?? {}) as { roots?: Fields; elicitation?: Fields }
  if (method === 'roots/list') return !!roots
  return !!elicitation && (!!elicitation.form || !elicitation.url)
}

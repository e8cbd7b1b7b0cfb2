// What every entry with `createCodeMode` exports beside it.
export { sanitizeToolId } from '../tool-id.js'
export { createTool } from '../tools/create-tool.js'

export type { CodeModeLimits } from '../limits.js'
export type {
  CallCount,
  CallStatus,
  CodeModeError,
  CodeModeOutcome,
  CodeModeOutcome as CodeModeToolResult,
  CodeModeTrace,
  TracedCall,
} from '../outcome.js'
export type { FoundTool } from '../search/index.js'
export type {
  PlainTool,
  StandardSchema,
  Tool,
  ToolContext,
  ToolDefinition,
  ToolSchema,
  ToolsInput,
} from '../tools/types.js'
export type { CodeModeTransport, TransportRunOptions } from '../transports/contract.js'
export type {
  AgentTool,
  ApprovalRequest,
  CodeMode,
  CodeMode as CodeModeResult,
  CodeModeConfig,
  CodeModeEvent,
  CodeModeSearchTool,
  CodeModeTool,
  SearchableCodeMode,
} from './types.js'

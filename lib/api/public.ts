// What every entry with `createCodeMode` exports beside it.
export { sanitizeToolId } from '../base/tool-id.js'
export { MemoryStore } from '../stores/memory.js'
export { createTool } from '../tools/create-tool.js'

export type { CodeModeLimits } from '../base/limits.js'
export type {
  CallCount,
  CallStatus,
  CodeModeError,
  CodeModeOutcome,
  CodeModeOutcome as CodeModeToolResult,
  CodeModeTrace,
  PendingCall,
  TracedCall,
  WriteRecord,
} from '../base/outcome.js'
export type { CodeModeChecks } from '../checks/options.js'
export type { ProgramDefinition, ProgramSchedule, SavedProgram } from '../programs/types.js'
export type { FoundTool } from '../prompt/search/index.js'
export type { PlainTool, Tool, ToolContext, ToolDefinition, ToolSchema, ToolsInput } from '../tools/types.js'
export type { StandardSchema } from '../tools/schemas/standard-schema.js'
export type { TransportStats } from '../engines/scheduler/metrics.js'
export type { CodeModeToolDispatcher, CodeModeTransport, TransportRunOptions } from '../engines/contract.js'
export type {
  CodeMode,
  CodeMode as CodeModeResult,
  CodeModeConfig,
  CodeModeSearchTool,
  CodeModeTool,
  DurableCodeMode,
  JobsCodeMode,
  SearchableCodeMode,
} from './types.js'
export type { JobsOptions } from '../jobs/types.js'
export type { CodeInput } from '../run/caller.js'
export type { Policy, PolicyAnswer, PolicyRequest, PolicyWrite } from '../run/policy-types.js'
export type { CodeModeEvent } from '../base/events.js'
export type {
  ApprovalAnswer,
  ApprovalDecision,
  ApprovalRequest,
  RecordedDecision,
  RunListQuery,
  RunRecord,
  RunSummary,
  UndoneWrite,
  UndoReport,
  WriteVerdict,
} from '../run/types.js'
export type { CodeModeStore, RunStatus } from '../stores/store.js'
export type { AgentTool } from '../tools/types.js'

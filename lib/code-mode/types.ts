// The public types of a code mode.
import type { CodeModeLimits } from '../limits.js'
import type { CallStatus, CodeModeOutcome, CodeModeTrace } from '../outcome.js'
import type { FoundTool } from '../search/index.js'
import type { AgentToolSchema, ToolContext, ToolsInput } from '../tools/types.js'

export interface ApprovalRequest {
  /** The tool's id. */
  tool: string
  /** After validation: what the tool will get. */
  args: unknown
  context: ToolContext
  /** Fires when the run ends, after which the answer no longer matters. */
  abortSignal: AbortSignal
}

export interface CallEvent {
  type: 'call'
  runId: string
  /** The same in the call's result and in the trace. */
  id: number
  tool: string
  /** Absent when the call was refused before it reached the host. */
  args?: unknown
}

export interface ResultEvent {
  type: 'result'
  runId: string
  id: number
  tool: string
  status: CallStatus
  durationMs: number
  result?: unknown
  error?: { name: string; message: string }
}

export interface LogEvent {
  type: 'log'
  runId: string
  message: string
}

export type CodeModeEvent = CallEvent | ResultEvent | LogEvent

export interface CodeModeConfig {
  tools: ToolsInput
  /** Milliseconds from the call to the answer, apart from waits for approval. Default 30,000. */
  timeout?: number
  /** Of the code tool. Default `execute_typescript`. */
  id?: string
  /** For a transport that needs one. Without a transport it selects `StdioCodeModeTransport`. */
  sandbox?: object
  limits?: CodeModeLimits
  /** `search` keeps the declarations out of the instructions, and lets the model look tools up. Default `inline`. */
  discovery?: 'inline' | 'search'
  /** Only `true` lets the call run. */
  onApproval?(request: ApprovalRequest): boolean | Promise<boolean>
  onEvent?(event: CodeModeEvent): unknown
  onTrace?(trace: CodeModeTrace): unknown
  telemetry?: {
    /** Puts the program and each call's arguments on OpenTelemetry spans. Default false. */
    recordArguments?: boolean
  }
}

/** A tool for the agent itself. Mastra and TanStack AI take it as it is, and the others through an adapter. */
export interface AgentTool<Input, Output> {
  id: string
  /** The same as `id`. */
  name: string
  description: string
  inputSchema: AgentToolSchema<Input>
  /** All of `context` reaches the tools. Its `abortSignal` stops the run. */
  execute(input: Input, context?: object): Promise<Output>
  /** Lets Mastra show the model the images in a result. */
  toModelOutput?(output: unknown): unknown
}

export type CodeModeTool = AgentTool<{ code: string }, CodeModeOutcome>
export type CodeModeSearchTool = AgentTool<{ query: string; limit?: number }, FoundTool[]>

export interface CodeMode {
  tool: CodeModeTool
  /** For the system prompt. Written on first touch. */
  readonly instructions: string
  /** Only with `discovery: 'search'`. */
  searchTool?: CodeModeSearchTool
}

export interface SearchableCodeMode extends CodeMode {
  searchTool: CodeModeSearchTool
}

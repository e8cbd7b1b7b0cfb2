// What an agent or a server is given of a code mode.
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { FoundTool } from '../../prompt/search/index.js'
import type { CodeInput } from '../../run/caller.js'
import type { AgentTool } from '../../tools/types.js'

export type CodeModeTool = AgentTool<CodeInput, CodeModeOutcome>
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

// What an agent or a server is given of a code mode.
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { DrainOptions } from '../../jobs/types.js'
import type { FoundTool } from '../../prompt/search/index.js'
import type { CodeInput } from '../../run/caller.js'
import type { AgentTool, CallerContext } from '../../tools/types.js'

/** Only a type: the application's fields, which an adapter asks its framework for. */
export interface WithContext<Context> {
  readonly '~context'?: Context
}

export type CodeModeTool<Context = CallerContext> = AgentTool<CodeInput, CodeModeOutcome> &
  WithContext<Context>
export type CodeModeSearchTool = AgentTool<{ query: string; limit?: number }, FoundTool[]>

export interface CodeMode<Context = CallerContext> {
  tool: CodeModeTool<Context>
  /** For the system prompt. Written on first touch. Throws where `tools` is a function. */
  readonly instructions: string
  /** The instructions for the tools of this caller. `context` is as for the code tool. */
  instructionsFor(this: void, context?: object): Promise<string>
  /** For a shutdown. Starts nothing more, lets the writes under way finish, and leaves stored runs to other hosts. */
  drain(options?: DrainOptions): Promise<void>
  /** Only with `discovery: 'search'`. */
  searchTool?: CodeModeSearchTool
}

export interface SearchableCodeMode<Context = CallerContext> extends CodeMode<Context> {
  searchTool: CodeModeSearchTool
}

export type ServedCodeMode = Omit<CodeMode<object>, 'instructionsFor'>

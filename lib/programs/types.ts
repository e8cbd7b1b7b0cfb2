// The public types of saved programs.
import type { CodeModeOutcome } from '../base/outcome.js'
import type { CodeInput } from '../run/caller.js'
import type { ToolSchema } from '../tools/types.js'

export type ProgramDefinition = (
  { code: string; runId?: undefined } | { runId: string; code?: undefined }
) & {
  /** What a model chooses it by. */
  description: string
  /** Of its `input`. It is kept as JSON Schema. */
  inputSchema?: ToolSchema
  /** For all conversations. */
  shared?: boolean
}

export interface SavedProgram {
  name: string
  description: string
  code: string
  inputSchema?: object | boolean
  /** The ids of the tools that it may call. */
  tools: string[]
  shared: boolean
  savedAt: Date
  /** The conversation's, in a list. */
  schedule?: Required<ProgramSchedule>
}

export interface ProgramSchedule {
  /** Five fields, or six with seconds. */
  cron: string
  /** Default UTC. */
  timeZone?: string
  input?: unknown
}

/** `context` is what `conversation` is given, as for the code tool. */
export interface CodeModePrograms {
  /** Replaces one of the same name. Rejects for a program that does not parse, or names a tool that is missing. */
  save(name: string, definition: ProgramDefinition, context?: object): Promise<SavedProgram>
  /** `retry` goes on after a failure or a stop, as these keys of the code tool's input do. */
  run(
    name: string,
    input?: unknown,
    context?: object,
    retry?: Omit<CodeInput, 'code'>,
  ): Promise<CodeModeOutcome>
  /** By name. The conversation's own hide shared ones of the same name. */
  list(context?: object): Promise<SavedProgram[]>
  /** False when there was none. A shared one needs `shared: true`, or a call without a context. */
  delete(name: string, context?: object, options?: { shared?: boolean }): Promise<boolean>
  /** With `jobs`: starts it as a job at each of these times, on one host. It replaces the conversation's schedule for it. */
  schedule(name: string, schedule: ProgramSchedule, context?: object): Promise<{ next: Date }>
  /** False when there was none. */
  unschedule(name: string, context?: object): Promise<boolean>
}

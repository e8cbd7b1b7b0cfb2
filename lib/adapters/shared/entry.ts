// The one way into a code mode, which its tool carries for the adapters.
import type { CodeModeOutcome } from '../../base/outcome.js'
import type { TypeVerdict } from '../../checks/type-check.js'
import type { Jobs } from '../../jobs/jobs.js'
import type { Caller, CodeInput } from '../../run/caller.js'
import type { ApprovalDecision, CodeModeRuns, UndoReport } from '../../run/types.js'
import type { AgentTool } from '../../tools/types.js'

/** What an adapter knows of a call beyond its context. Its `conversation` and `ledgerKey` are for a config without `conversation`. */
export type Delivery = Partial<Omit<Caller, 'context'>> & {
  /** Names the agent's run, whose calls guard each other where there is no conversation. */
  agentRun?: string | object
}

/** What a store adds. */
export interface StoredEntry {
  resume(runId: string, decisions: Record<string, ApprovalDecision>, caller: Caller): Promise<CodeModeOutcome>
  undo(runId: string, caller: Caller): Promise<UndoReport>
  runsOf(caller: Caller): CodeModeRuns
  /** Whose run it is, whoever asks. */
  conversationOf(runId: string): Promise<string | undefined>
  jobs?: Jobs
}

export interface CallerTools {
  /** With those of the builtins. */
  ids: readonly string[]
  /** Of the tools' functions. */
  names: readonly string[]
  instructions(): string
}

export interface Entry {
  /** Throws where the config's `conversation` cannot name the caller. */
  callerOf(context: unknown, delivery?: Delivery): Caller
  start(input: CodeInput, caller: Caller): Promise<CodeModeOutcome>
  stored: StoredEntry | undefined
  /** The config's `tools` is a function. */
  toolsVary: boolean
  /** Of what every caller's programs can call. */
  commonToolIds: readonly string[]
  toolsOf(context: unknown): Promise<CallerTools>
  /** On someone else's transport the search functions are `external_…` ones, with one argument. */
  isForeign: boolean
  /** The type check alone, whatever the config says. Rejects when it cannot be made. */
  checkTypes(program: string, signal: AbortSignal): Promise<TypeVerdict>
}

/** On a code tool, and on any spread copy of it. */
export const ENTRY: unique symbol = Symbol.for('codemode-isolate.entry')

/** On a code tool and a search tool: by input and by context, the calls on their way through `execute`. */
export const DELIVERIES: unique symbol = Symbol.for('codemode-isolate.deliveries')

interface Deliveries {
  [DELIVERIES]: WeakMap<object, Delivery>
}

/** Undefined for a search tool. */
export function entryOf(tool: object): Entry | undefined {
  return (tool as { [ENTRY]?: Entry })[ENTRY]
}

/** Calls `execute` and not `start`, since the application may have wrapped it, with a check of its own. */
export async function deliver<Input, Output>(
  tool: AgentTool<Input, Output>,
  input: Input,
  context: object,
  delivery: Delivery,
): Promise<Output> {
  // A wrapper may replace either argument. Copies, because the application may use its objects for other calls.
  const ownInput = typeof input === 'object' && input !== null && !Array.isArray(input) && { ...input }
  const ownContext = { ...context }
  const deliveries = (tool as Partial<Deliveries>)[DELIVERIES]?.set(ownContext, delivery)
  if (ownInput) deliveries?.set(ownInput, delivery)
  return tool.execute(ownInput || input, ownContext)
}

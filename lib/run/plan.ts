// What a run is made from.
import type { CodeModeEvent } from '../base/events.js'
import type { Limits } from '../base/limits.js'
import type { Fields } from '../base/objects.js'
import type { CodeModeTrace } from '../base/outcome.js'
import type { Region } from '../base/region.js'
import type { TransportTraits } from '../base/traits.js'
import type { RunChecks } from '../checks/shapes.js'
import type { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import type { HostTool } from '../tools/host-tool.js'
import type { Pacing } from '../tools/pacing/index.js'
import type { Undo } from '../tools/undo.js'
import type { Caller } from './caller.js'
import type { Keeper } from './keeper.js'
import type { LiveRuns } from './live-runs.js'
import type { Screening } from './policy.js'
import type { Approver } from './types.js'

/** A function that programs can call: one of the user's tools, or a builtin. */
export interface Member {
  id: string
  description?: string
  tool: HostTool
  labels?: readonly string[]
  pacing?: Pacing
  /** Two writes are the same if it gives equal values for their arguments. */
  identity?(args: unknown): unknown
  undo?: Undo
  /** Of a builtin: turns the list of its arguments into its input. */
  readArguments?(list: unknown): unknown
}

export interface Observers {
  /** Of the code tool. */
  id: string
  recordArguments: boolean
  onEvent?(event: CodeModeEvent, context: Fields): unknown
  onTrace?(trace: CodeModeTrace, context: Fields): unknown
}

/** What all runs of a code mode share. */
export interface RunPlan {
  core: Core
  catalog: Catalog
  /** In the catalog's order. */
  members: readonly Member[]
  /** Absent for someone else's transport. */
  traits?: TransportTraits
  onApproval?: Approver
  approval?: 'plan'
  screening?: Screening
  checks?: RunChecks
  /** Absent when the code mode is someone else's, and only the transport is ours. */
  observers?: Observers
  live?: LiveRuns
}

export interface RunRequest {
  program: string
  timeout: number
  limits: Limits
  /** What the engine may take, and the host for the run's record. */
  memoryBytes: number
  abortSignal?: AbortSignal
  caller: Caller
  /**
   * Under contention, parties take turns at engines. It is the caller's `ledgerKey`. Absent when the code mode is someone
   * else's, whose callers cannot be told apart, and so are one party.
   */
  party?: string
  /** Where a resumed run began. Absent means the host's present one. */
  region?: Region
  /** Absent when the code mode is someone else's. The run then has no ledger. */
  keeper?: Keeper
}

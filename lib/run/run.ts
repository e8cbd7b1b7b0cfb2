// One run of a code tool, as its transport's plan.
import type { Settings } from '../api/config.js'
import type { Toolset } from '../api/toolset.js'
import { callHook } from '../base/hooks.js'
import type { Fields } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Catalog } from '../core/catalog.js'
import type { ToolContext } from '../tools/types.js'
import type { RunPlan, ToolCall } from '../transports/contract.js'
import { Call, type CallOwner } from './call.js'
import { toolContext } from './context.js'
import { type Observation, observe } from './observe/observation.js'

/** Works where `crypto.randomUUID` does not: on a page that is not served securely. */
function newRunId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16))
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')
}

export class Run implements RunPlan, CallOwner {
  readonly catalog: Catalog
  readonly limits: RunPlan['limits']
  readonly onRefused: RunPlan['onRefused']
  readonly onLog: RunPlan['onLog']
  readonly onTrace: RunPlan['onTrace']
  private readonly observation: Observation | undefined
  private context?: ToolContext
  private madeId?: string
  private cleanUps?: Set<() => void>

  constructor(
    readonly settings: Settings,
    private readonly toolset: Toolset,
    private readonly outer: Fields | undefined,
    program: string,
  ) {
    this.catalog = toolset.catalog
    this.limits = settings.limits
    const { onEvent, onTrace } = settings
    const observation = (this.observation = observe(this, outer, program))
    if (observation) this.onRefused = (id, tool, error) => observation.refused(id, tool, error)
    if (onEvent) this.onLog = (message) => callHook(onEvent, { type: 'log', runId: this.id, message })
    if (onTrace) this.onTrace = (trace) => callHook(onTrace, { runId: this.id, ...trace })
  }

  get id(): string {
    return (this.madeId ??= globalThis.crypto.randomUUID?.() ?? newRunId())
  }

  get whenOver(): Set<() => void> {
    return (this.cleanUps ??= new Set())
  }

  /** A function of its own, so that a transport may call it unbound. */
  readonly invoke = ({ id, toolIndex, args, run }: ToolCall): unknown => {
    const context = (this.context ??= toolContext(this.outer, run))
    const call = new Call(this, run, this.toolset.members[toolIndex]!, id, args, context)
    return this.observation ? this.observation.perform(call) : call.perform()
  }

  /** `outcome` is absent when the transport itself failed. */
  finish(outcome: CodeModeOutcome | undefined): void {
    this.cleanUps?.forEach((cleanUp) => cleanUp())
    this.observation?.finish(outcome)
  }
}

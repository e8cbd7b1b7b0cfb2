// How one of our transports gets its run through Mastra's `run(options)`. The code tool has made the run already,
// and sends it along. When the caller is someone else, or a subclass has put its own `toolIds` or `dispatch` in the
// options, the transport makes a run of its own, whose tools are that `dispatch`.
import { newId } from '../base/ids.js'
import { quietly } from '../base/hooks.js'
import { DEFAULT_TIMEOUT_MS, defaultLimits, type Limits, MAX_TIMER_MS, MIB } from '../base/limits.js'
import { messageOf } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { functionNameOf } from '../base/tool-id.js'
import type { TransportTraits } from '../base/traits.js'
import { Catalog } from '../core/catalog.js'
import type { Core } from '../core/core.js'
import { Stop } from '../core/frames.js'
import type { Member, RunTerms } from '../run/plan.js'
import { Run } from '../run/run.js'
import type { Carrier, TransportRunOptions } from './contract.js'

/** Enumerable, so that it survives a subclass's `{ ...options }`. */
export const HANDOVER = Symbol('handover')

export interface Handover {
  run: Run
  /** As the code tool made them. */
  offered: TransportRunOptions
  claimed: boolean
  /** The transport will not take the run, and calls `offered.dispatch` in the end. */
  onDecline(): void
}

interface EngineTerms {
  core(): Core
  memoryBytes: number
  traits?: TransportTraits
}

const TERMS = ['program', 'timeout', 'limits', 'abortSignal', 'maxLogLines', 'maxLogBytes'] as const
const MAX_REMEMBERED_CATALOGS = 32
const catalogs = new Map<string, Catalog>()

function termsOf(options: TransportRunOptions, memoryBytes: number): RunTerms {
  const { program, timeout = DEFAULT_TIMEOUT_MS, abortSignal, maxLogLines, maxLogBytes } = options
  if (typeof program !== 'string') throw new TypeError('run: program must be a string')
  const limits = defaultLimits(timeout)
  for (const given of [options.limits, { maxLogLines, maxLogBytes }] as Partial<Limits>[])
    for (const name of Object.keys(limits) as (keyof Limits)[]) limits[name] = given?.[name] ?? limits[name]
  return { program, timeout, limits, memoryBytes, abortSignal }
}

/** It checks no schema, since whoever stands behind `dispatch` does. */
function catalogOf(toolIds: readonly string[], outer: Run | undefined): Catalog {
  const known = new Map(outer?.plan.catalog.tools.map((tool) => [tool.id, tool]))
  const tools = [...new Set(toolIds)].map((id) => {
    const { name = functionNameOf(id), aliases, builtin, write = !outer } = known.get(id) ?? {}
    return { id, name, aliases, builtin, write }
  })
  const key = JSON.stringify(tools)
  if (!catalogs.has(key) && catalogs.size >= MAX_REMEMBERED_CATALOGS) catalogs.clear()
  if (!catalogs.has(key)) catalogs.set(key, new Catalog(tools))
  return catalogs.get(key)!
}

function dispatchingMember(id: string, options: TransportRunOptions): Member {
  async function execute(args: unknown): Promise<unknown> {
    const started = performance.now()
    quietly(() => options.onExternalCall?.(id, args))
    try {
      const reply = await options.dispatch(id, args)
      quietly(() => options.onExternalResult?.(id, performance.now() - started))
      return reply
    } catch (thrown) {
      quietly(() =>
        options.onExternalResult?.(
          id,
          performance.now() - started,
          thrown instanceof Error ? thrown : new Error(messageOf(thrown)),
        ),
      )
      throw thrown
    }
  }
  return { id, tool: { hasOwnValidator: false, mayNeedApproval: false, execute } }
}

/** Mastra's createCodeMode drops the fields that it does not know. */
async function withWarningsInLogs(outcome: CodeModeOutcome): Promise<CodeModeOutcome> {
  outcome.logs.push(...(outcome.warnings ?? []).map((warning) => `[warning] ${warning}`))
  return outcome
}

function dispatchingRun(options: TransportRunOptions, engine: EngineTerms, outer: Run | undefined): Run {
  const catalog = catalogOf(options.toolIds, outer)
  const terms = termsOf(options, engine.memoryBytes)
  // Only the outer run knows when the clock stands still for a person.
  if (terms.timeout === outer?.request.timeout) terms.timeout = MAX_TIMER_MS
  // The tools, and so the writes, are the dispatcher's.
  const caller = { context: {}, conversation: undefined, ledgerKey: newId() }
  const members = catalog.tools.map(({ id }) => dispatchingMember(id, options))
  const run = new Run({ core: engine.core(), catalog, members, traits: engine.traits }, { ...terms, caller })
  if (!outer) run.completeOutcome = withWarningsInLogs
  else outer.signal.signal.addEventListener('abort', () => run.stop(Stop.ABORT))
  if (outer?.ended) run.stop(Stop.ABORT)
  return run
}

/** The run that a transport is to give an engine. It may have ended already. */
function claimRun(options: TransportRunOptions, engine: EngineTerms): Run {
  const handover = (options as { [HANDOVER]?: Handover })[HANDOVER]
  if (!handover) return dispatchingRun(options, engine, undefined)
  const { run, offered } = handover
  const isWatched = options.onExternalCall ?? options.onExternalResult
  if (options.dispatch !== offered.dispatch || options.toolIds !== offered.toolIds || isWatched) {
    handover.onDecline()
    return dispatchingRun(options, engine, run)
  }
  const { memoryBytes } = engine
  // A subclass that tries again gets a new run of the same tools.
  if (handover.claimed && run.request.keeper)
    throw new Error(
      'With a store, a transport may run a program only once, or its writes could be made twice',
    )
  if (handover.claimed)
    return new Run(run.plan, { caller: run.request.caller, ...termsOf(options, memoryBytes) })
  handover.claimed = true
  if (memoryBytes !== run.request.memoryBytes || TERMS.some((term) => options[term] !== offered[term]))
    run.amend(termsOf(options, memoryBytes))
  return run
}

/** Mastra's `run`, for each of our transports. */
export async function runOn(carrier: Carrier, options: TransportRunOptions): Promise<CodeModeOutcome> {
  const { core, traits } = carrier
  const run = claimRun(options, { core, traits, memoryBytes: traits.memoryLimitMb! * MIB })
  try {
    await carrier.carry(run, options.sandbox)
  } catch (thrown) {
    run.stop(Stop.ENGINE, `the transport failed: ${messageOf(thrown)}`)
    throw thrown
  }
  return run.outcome
}

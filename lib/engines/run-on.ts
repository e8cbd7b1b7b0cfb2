// Mastra's `run(options)` for each of our transports: a run of its own, whose tools are the caller's `dispatch`.
import { newId } from '../base/ids.js'
import { quietly } from '../base/hooks.js'
import { DEFAULT_TIMEOUT_MS, defaultLimits, type Limits, MIB } from '../base/limits.js'
import { messageOf } from '../base/objects.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import { functionNameOf } from '../base/tool-id.js'
import { Catalog } from '../core/catalog.js'
import type { Member, RunRequest } from '../run/plan.js'
import { Run } from '../run/run.js'
import type { Carrier, TransportRunOptions } from './contract.js'
import { carryRun } from './drive.js'

const MAX_REMEMBERED_CATALOGS = 32
const catalogs = new Map<string, Catalog>()

function requestOf(options: TransportRunOptions, memoryBytes: number): RunRequest {
  const { program, timeout = DEFAULT_TIMEOUT_MS, abortSignal, maxLogLines, maxLogBytes } = options
  if (typeof program !== 'string') throw new TypeError('run: program must be a string')
  const limits = defaultLimits(timeout)
  for (const given of [options.limits, { maxLogLines, maxLogBytes }] as Partial<Limits>[])
    for (const name of Object.keys(limits) as (keyof Limits)[]) limits[name] = given?.[name] ?? limits[name]
  // The tools, and so the writes, are the dispatcher's.
  const caller = { context: {}, conversation: undefined, ledgerKey: newId() }
  return { program, timeout, limits, memoryBytes, abortSignal, caller }
}

/** It checks no schema, since whoever stands behind `dispatch` does. */
function catalogOf(toolIds: readonly string[]): Catalog {
  const tools = [...new Set(toolIds)].map((id) => ({ id, name: functionNameOf(id), write: true }))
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

/** Warnings go into the logs too, since Mastra's createCodeMode drops the fields that it does not know. */
export async function runOn(carrier: Carrier, options: TransportRunOptions): Promise<CodeModeOutcome> {
  const { core, traits } = carrier
  const catalog = catalogOf(options.toolIds)
  const members = catalog.tools.map(({ id }) => dispatchingMember(id, options))
  const run = new Run(
    { core: core(), catalog, members, traits },
    requestOf(options, traits.memoryLimitMb! * MIB),
  )
  const outcome = await carryRun(carrier, run, options.sandbox)
  return {
    ...outcome,
    logs: [...outcome.logs, ...(outcome.warnings ?? []).map((each) => `[warning] ${each}`)],
  }
}

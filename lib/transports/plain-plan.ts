// A plan for a caller that knows only Mastra's contract: tool ids and `dispatch`.
import { functionNameOf } from '../base/tool-id.js'
import { Catalog } from '../core/catalog.js'
import type { RunPlan, TransportRunOptions } from './contract.js'

const MAX_REMEMBERED_CATALOGS = 32
const catalogs = new Map<string, Catalog>()

function catalogOf(toolIds: readonly string[]): Catalog {
  const key = JSON.stringify(toolIds)
  let catalog = catalogs.get(key)
  if (!catalog) {
    if (catalogs.size >= MAX_REMEMBERED_CATALOGS) catalogs.clear()
    catalog = new Catalog([...new Set(toolIds)].map((id) => ({ id, name: functionNameOf(id) })))
    catalogs.set(key, catalog)
  }
  return catalog
}

/** Calls a caller's hook. Whatever it throws or rejects with never disturbs a run. */
export function quietly(hook: () => unknown): void {
  try {
    const returned = hook()
    if (returned instanceof Promise) returned.catch(() => undefined)
  } catch {
    // See above.
  }
}

export function plainPlan(options: TransportRunOptions): RunPlan {
  const catalog = catalogOf(options.toolIds)
  return {
    catalog,
    async invoke({ toolIndex, args }) {
      const toolId = catalog.tools[toolIndex]?.id ?? ''
      const started = performance.now()
      quietly(() => options.onExternalCall?.(toolId, args))
      try {
        const reply = await options.dispatch(toolId, args)
        quietly(() => options.onExternalResult?.(toolId, performance.now() - started))
        return reply
      } catch (thrown) {
        const error = thrown instanceof Error ? thrown : new Error(String(thrown))
        quietly(() => options.onExternalResult?.(toolId, performance.now() - started, error))
        throw thrown
      }
    },
  }
}

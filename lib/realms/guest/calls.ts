// The tool functions, and the calls that wait for a reply.
import { type CallSite, hasOneCallSite } from './call-site.js'
import { isPlainAtAGlance } from './glance.js'
import type { Kit } from './kit.js'
import { createSpreadWatch } from './missing-await.js'
import { searchArguments } from './search-arguments.js'
import { toPlain } from './to-plain.js'

export interface Calls {
  pending: number
  defineTools(): void
  reply(id: number, ok: boolean, json: string): void
}

type Settle = (value: unknown) => void

const { parse, stringify } = JSON
const { set } = Reflect
const OriginalError = Error
const OriginalPromise = Promise
/** The tool's function and its caller. Each frame that is captured costs about as much as the rest of a call. */
const SITE_FRAMES = 2
/** Watching a promise is not free, and a missing `await` shows in a tool's first calls. */
const WATCHED_CALLS = 16
const globals = globalThis as Record<string, unknown>

// A fresh isolate interprets every call and then compiles each function that it went through, so the usual call
// goes through few, and allocates little.
export function createCalls(kit: Kit): Calls {
  const { port } = kit
  /** From three times a call's id: how to resolve it, how to reject it, and its site. */
  const waiting = { __proto__: null } as Record<number, Settle | CallSite | undefined>
  let lastId = 0
  let watchSpread: ReturnType<typeof createSpreadWatch>
  let resolveLatest: Settle
  let rejectLatest: Settle

  function keepSettlers(resolve: Settle, reject: Settle): void {
    resolveLatest = resolve
    rejectLatest = reject
  }

  function defineTool(name: string): void {
    const mention: CallSite = { name, trace: undefined }
    let callCount = 0
    let needsTrace: boolean | undefined
    const isSearch = name === 'searchTools' || name === 'describeTools'
    globals[name] = (first: unknown, second: unknown): Promise<unknown> => {
      let site = mention
      if ((needsTrace ??= kit.facts.dynamic || !hasOneCallSite(kit.source, name))) {
        const { stackTraceLimit } = OriginalError
        set(OriginalError, 'stackTraceLimit', SITE_FRAMES)
        site = { name, trace: new OriginalError() }
        set(OriginalError, 'stackTraceLimit', stackTraceLimit)
      }
      const promise = new OriginalPromise(keepSettlers)
      const resolve = resolveLatest
      const reject = rejectLatest
      try {
        let input = isSearch ? searchArguments(name, first, second) : first
        if (input !== undefined && !isPlainAtAGlance(input))
          input = toPlain(kit, input, `the arguments of ${name}`)
        // Before the id is taken, since a getter or `toJSON` may call a tool too.
        const json = (stringify(input) as string | undefined) ?? '{}'
        port.call(lastId + 1, name, json)
        const at = ++lastId * 3
        waiting[at] = resolve
        waiting[at + 1] = reject
        waiting[at + 2] = site
        calls.pending++
      } catch (thrown) {
        reject(kit.load('failures').blame(thrown, site))
      }
      if (callCount++ < WATCHED_CALLS) watchSpread?.(promise)
      return promise
    }
  }

  const calls: Calls = {
    pending: 0,
    defineTools() {
      const { names, probed, dynamic } = kit.facts
      watchSpread = createSpreadWatch(kit)
      if (dynamic) for (const name of port.toolNames()) defineTool(name)
      for (const name of names) {
        // A misspelt name gets a function too, so that the core refuses the call and names the nearest tool.
        if ((name.startsWith('external_') && !probed?.includes(name)) || port.hasTool(name)) defineTool(name)
      }
    },
    reply(id, ok, json) {
      const at = id * 3
      const settle = waiting[ok ? at : at + 1] as Settle | undefined
      if (settle === undefined) return
      const site = waiting[at + 2] as CallSite
      waiting[at] = waiting[at + 1] = waiting[at + 2] = undefined
      calls.pending--
      try {
        if (ok) settle(json === '' ? undefined : parse(json))
        else settle(kit.load('failures').toolError(json, site))
      } catch (thrown) {
        kit.fail(thrown)
      }
    },
  }
  return calls
}

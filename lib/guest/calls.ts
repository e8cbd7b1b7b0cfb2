// The tool functions, and the calls that wait for a reply.
import { type CallSite, hasOneCallSite } from './call-site.js'
import type { Kit } from './kit.js'
import { createSpreadWatch } from './missing-await.js'
import { searchArguments } from './search-arguments.js'
import { toPlain } from './to-plain.js'

export interface Calls {
  pending: number
  defineTools(): void
  reply(id: number, ok: boolean, json: string): void
}

/** A closure, since a fresh isolate makes one much faster than an object. */
type Settle = (ok: boolean, json: string) => void

const { parse, stringify } = JSON
const { set } = Reflect
const OriginalError = Error
const OriginalPromise = Promise
/** The tool's function and its caller. Each frame that is captured costs about as much as the rest of a call. */
const SITE_FRAMES = 2
/** Watching a promise is not free, and a missing `await` shows in a tool's first calls. */
const WATCHED_CALLS = 16
const globals = globalThis as Record<string, unknown>

function argumentsJson(kit: Kit, name: string, input: unknown): string {
  if (input === undefined) return '{}'
  return (stringify(toPlain(kit, input, `the arguments of ${name}`)) as string | undefined) ?? '{}'
}

export function createCalls(kit: Kit): Calls {
  const { port } = kit
  const waiting = { __proto__: null } as Record<number, Settle | undefined>
  let lastId = 0
  let watchSpread: ReturnType<typeof createSpreadWatch>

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
      const promise = new OriginalPromise((resolve, reject) => {
        try {
          const input = isSearch ? searchArguments(name, first, second) : first
          port.call(lastId + 1, name, argumentsJson(kit, name, input))
          waiting[++lastId] = (ok, json) =>
            ok
              ? resolve(json === '' ? undefined : parse(json))
              : reject(kit.load('failures').toolError(json, site))
          calls.pending++
        } catch (thrown) {
          reject(kit.load('failures').blame(thrown, site))
        }
      })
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
      const settle = waiting[id]
      if (settle === undefined) return
      waiting[id] = undefined
      calls.pending--
      try {
        settle(ok, json)
      } catch (thrown) {
        kit.fail(thrown)
      }
    },
  }
  return calls
}

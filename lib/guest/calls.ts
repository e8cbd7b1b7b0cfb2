// The tool functions, and the calls that wait for a reply.
import type { Kit } from './kit.js'
import { toPlain } from './to-plain.js'

export interface Calls {
  pending: number
  defineTools(): void
  reply(id: number, ok: boolean, json: string): void
}

interface Call {
  resolve(value: unknown): void
  reject(reason: unknown): void
  /** Engines format a stack only when it is read, or cheaply, so this is the least that remembers a position. */
  site: Error
}

const { parse, stringify } = JSON
const OriginalError = Error
const OriginalPromise = Promise
const globals = globalThis as Record<string, unknown>

export function createCalls(kit: Kit): Calls {
  const { port } = kit
  const waiting = { __proto__: null } as Record<number, Call | undefined>
  let lastId = 0

  function defineTool(name: string): void {
    const subject = `the arguments of ${name}`
    globals[name] = (input: unknown): Promise<unknown> => {
      const site = new OriginalError()
      return new OriginalPromise((resolve, reject) => {
        try {
          const json =
            input === undefined ? '{}' : (stringify(toPlain(kit, input, subject)) as string | undefined)
          port.call(lastId + 1, name, json ?? '{}')
          waiting[++lastId] = { resolve, reject, site }
          calls.pending++
        } catch (thrown) {
          reject(kit.load('failures').blame(thrown, site))
        }
      })
    }
  }

  const calls: Calls = {
    pending: 0,
    defineTools() {
      const { names, probed, dynamic } = kit.facts
      if (dynamic) for (const name of port.toolNames()) defineTool(name)
      for (const name of names) {
        // A misspelt name gets a function too, so that the core refuses the call and names the nearest tool.
        if ((name.startsWith('external_') && !probed?.includes(name)) || port.hasTool(name)) defineTool(name)
      }
    },
    reply(id, ok, json) {
      const call = waiting[id]
      if (call === undefined) return
      waiting[id] = undefined
      calls.pending--
      try {
        if (ok) call.resolve(json === '' ? undefined : parse(json))
        else call.reject(kit.load('failures').toolError(json, call.site))
      } catch (thrown) {
        kit.fail(thrown)
      }
    },
  }
  return calls
}

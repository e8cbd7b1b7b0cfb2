// What the adapters for the two bare engines share: the type stripper and the guest's half of a tool call.
import { runInThisContext } from 'node:vm'

const { preparer } = await import(new URL('../../dist/embedded/preparer.js', import.meta.url).href)
/** @type {(source: string) => { code: string, facts: string }} */
const prepare = runInThisContext(preparer)

/**
 * A script whose value is a function `(send, log, finish) => settle`. It starts the program, sends each call as
 * `send(id, tool, json)` and ends with `finish(json)`. The host answers with `settle(id, ok, json)`.
 * @param {string} source
 * @param {string[]} toolNames
 */
export function guestScript(source, toolNames) {
  const { code, facts } = prepare(source)
  const { error } = JSON.parse(facts)
  if (error) throw new SyntaxError(error.message)
  return `((program) => (send, log, finish) => {
    const waiting = new Map()
    let lastId = 0
    for (const name of ${JSON.stringify(toolNames)}) {
      globalThis['external_' + name] = (input = {}) => new Promise((resolve, reject) => {
        waiting.set(++lastId, { resolve, reject })
        send(lastId, name, JSON.stringify(input))
      })
    }
    const print = (...values) => log(values.map((v) => typeof v === 'string' ? v : JSON.stringify(v)).join(' '))
    globalThis.console = { log: print, info: print, warn: print, error: print }
    program()
      .then((result) => JSON.stringify({ success: true, result }))
      .catch((e) => JSON.stringify({ success: false, error: { name: e?.name, message: String(e?.message ?? e) } }))
      .then((json) => finish(json))
    return (id, ok, json) => {
      const call = waiting.get(id)
      waiting.delete(id)
      ok ? call.resolve(JSON.parse(json)) : call.reject(new Error(json))
    }
  })((() => { const program = ${code}\n; return program })())`
}

/**
 * Calls a tool, without validation.
 * @param {import('./index.js').Tool} tool
 * @param {string} json
 * @returns {Promise<[ok: boolean, json: string]>}
 */
export async function callTool(tool, json) {
  try {
    return [true, JSON.stringify((await tool.execute(JSON.parse(json))) ?? null)]
  } catch (error) {
    return [false, String(error)]
  }
}

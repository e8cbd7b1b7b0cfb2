// isolated-vm: a fresh isolate for each run, which runs on the library's thread pool. Values cross as JSON text.
import { ISOLATED_VM } from '../peers/install.js'
import { loadPeer } from '../peers/load.js'
import { callTool, guestScript } from './bare-engine.js'
import { failure } from './failure.js'

/**
 * @param {import('./index.js').Limits} limits
 * @returns {Promise<import('./index.js').Engine>}
 */
export async function open({ memoryLimitMb, timeout }) {
  const { default: ivm } = await loadPeer(ISOLATED_VM)
  /**
   * The guest does not wait for it, and no promise is made for its result.
   * @param {(...values: any[]) => unknown} body
   */
  const oneWay = (body) => new ivm.Callback(body, { ignored: true })

  return {
    withTools: (tools) => async (code) => {
      const isolate = new ivm.Isolate({ memoryLimit: memoryLimitMb })
      let timer
      try {
        return await new Promise((resolve, reject) => {
          // Disposal stops a running isolate, so this one timer covers loops and hangs alike.
          timer = setTimeout(reject, timeout, new Error(`timed out after ${timeout}ms`))
          /** @type {string[]} */
          const logs = []
          const send = oneWay((id, name, json) => {
            callTool(tools[name], json)
              .then(async (reply) => (await settle).applyIgnored(undefined, [id, ...reply]))
              .catch(reject)
          })
          const log = oneWay((line) => logs.push(line))
          const finish = oneWay((json) => resolve({ ...JSON.parse(json), logs }))
          const script = `return ${guestScript(code, Object.keys(tools))}($0, $1, $2)`
          const context = isolate.createContextSync()
          const settle = context.evalClosure(script, [send, log, finish], { result: { reference: true } })
          settle.catch(reject)
        })
      } catch (error) {
        return failure(error)
      } finally {
        clearTimeout(timer)
        if (!isolate.isDisposed) isolate.dispose()
      }
    },
  }
}

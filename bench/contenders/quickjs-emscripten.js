// quickjs-emscripten: a fresh runtime for each run, on the host's thread, in the faster build without Asyncify.
import { loadPeer } from '../peers/load.js'
import { callTool, guestScript } from './bare-engine.js'
import { failure } from './failure.js'

/**
 * @param {import('./index.js').Limits} limits
 * @returns {Promise<import('./index.js').Engine>}
 */
export async function open({ memoryLimitMb, timeout }) {
  const { getQuickJS, Scope, shouldInterruptAfterDeadline } = await loadPeer('quickjs-emscripten')
  const quickjs = await getQuickJS()

  return {
    withTools: (tools) => async (code) => {
      const scope = new Scope()
      const runtime = scope.manage(quickjs.newRuntime())
      runtime.setMemoryLimit(memoryLimitMb * 2 ** 20)
      runtime.setInterruptHandler(shouldInterruptAfterDeadline(Date.now() + timeout))
      const vm = scope.manage(runtime.newContext())
      /** @param {(...handles: any[]) => void} body */
      const hostFunction = (body) => scope.manage(vm.newFunction('host', body))
      /** @type {(target: unknown, ...handles: unknown[]) => any} */
      const call = (target, ...handles) => vm.unwrapResult(vm.callFunction(target, vm.undefined, ...handles))
      let timer
      try {
        return await new Promise((resolve, reject) => {
          timer = setTimeout(reject, timeout, new Error(`timed out after ${timeout}ms`))
          /** @type {string[]} */
          const logs = []
          const send = hostFunction((idHandle, name, json) => {
            const id = vm.getNumber(idHandle)
            callTool(tools[vm.getString(name)], vm.getString(json))
              .then(([ok, reply]) => {
                if (!scope.alive) return
                const handles = [vm.newNumber(id), ok ? vm.true : vm.false, vm.newString(reply)]
                try {
                  call(settle, ...handles).dispose()
                } finally {
                  for (const handle of handles) handle.dispose()
                }
                vm.unwrapResult(runtime.executePendingJobs())
              })
              .catch(reject)
          })
          const log = hostFunction((line) => void logs.push(vm.getString(line)))
          const finish = hostFunction((json) => resolve({ ...JSON.parse(vm.getString(json)), logs }))
          const start = scope.manage(vm.unwrapResult(vm.evalCode(guestScript(code, Object.keys(tools)))))
          const settle = scope.manage(call(start, send, log, finish))
          vm.unwrapResult(runtime.executePendingJobs())
        })
      } catch (error) {
        return failure(error)
      } finally {
        clearTimeout(timer)
        scope.dispose()
      }
    },
  }
}

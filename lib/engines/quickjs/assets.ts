// What a worker is made from. It is large, so it is loaded on first use and bundlers keep it in chunks of its own.
import { unpack } from '../../core/wasm-bytes.js'
import { coreModule } from '../../core/wasm.js'
import type { EngineModules, GuestScripts } from '../../realms/quickjs-worker/messages.js'

export interface WorkerAssets {
  /** An expression: a function from the way to post messages to the listener for them. */
  source: string
  /** Compiled once. All workers share the machine code. */
  modules: EngineModules
  scripts: GuestScripts
}

async function load(): Promise<WorkerAssets> {
  const [quickjs, { preparer }, { guestRuntime, guestModules }] = await Promise.all([
    import('../../embedded/quickjs.js'),
    import('../../embedded/preparer.js'),
    import('../../embedded/guest.js'),
  ])
  const { workerScript, prelude, quickjsWasm, hooksWasm } = quickjs
  return {
    source: `((post) => (${workerScript})(post, ${preparer}))`,
    modules: {
      quickjs: await WebAssembly.compile(unpack(quickjsWasm)),
      hooks: new WebAssembly.Module(unpack(hooksWasm)),
      core: coreModule(),
    },
    scripts: { prelude, guestRuntime, guestModules },
  }
}

let assets: Promise<WorkerAssets> | undefined

/** A failure is not remembered, since in a browser it may be the network's. */
export function loadAssets(): Promise<WorkerAssets> {
  return (assets ??= load().catch((error: unknown) => {
    assets = undefined
    throw error
  }))
}

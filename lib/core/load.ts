import { addonProblem, requireAddon } from './addon.js'
import type { Core } from './core.js'
import lateWasm from './late-wasm.cjs'
import { nativeCore } from './native.js'

let core: Core | undefined

/** The addon's core, else the same core as WebAssembly. */
export function loadCore(): Core {
  return (core ??=
    addonProblem() === undefined ? nativeCore(requireAddon('codemode-isolate')) : lateWasm().loadWasmCore())
}

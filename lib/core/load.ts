import { createRequire } from 'node:module'
import { addonProblem, requireAddon } from './addon.js'
import type { Core } from './core.js'
import { nativeCore } from './native.js'

let core: Core | undefined

function loadFallback(): Core {
  // Required late, so that only those who need the embedded binary pay for reading it.
  return (createRequire(import.meta.url)('./wasm.js') as typeof import('./wasm.js')).loadWasmCore()
}

/** The addon's core, else the same core as WebAssembly. */
export function loadCore(): Core {
  return (core ??=
    addonProblem() === undefined ? nativeCore(requireAddon('codemode-isolate')) : loadFallback())
}

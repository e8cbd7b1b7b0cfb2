// The C core as WebAssembly, for wherever the addon cannot load.
import { coreWasm } from '../embedded/wasm.js'
import type { Core } from './core.js'
import { unpack } from './wasm-bytes.js'
import { WasmCore } from './wasm-core.js'

let compiled: WebAssembly.Module | undefined
let core: Core | undefined

/** @internal Compiled once, and shared with workers. */
export function coreModule(): WebAssembly.Module {
  if (typeof WebAssembly === 'undefined') {
    throw new Error("Code mode needs WebAssembly here, and it is switched off (as by Node's --jitless)")
  }
  return (compiled ??= new WebAssembly.Module(unpack(coreWasm)))
}

export function loadWasmCore(): Core {
  return (core ??= new WasmCore(coreModule()))
}

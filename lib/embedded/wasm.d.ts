// Built by scripts/embed/wasm.js from csrc/.

/** The core's WebAssembly module, gzipped, in base64. */
export const coreWasm: string

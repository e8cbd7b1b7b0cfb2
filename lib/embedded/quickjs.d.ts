// Built by scripts/embed/quickjs.js from lib/realms/quickjs-worker/ and quickjs-emscripten.

/** An ASCII script whose value is the default export of lib/realms/quickjs-worker/main.ts. */
export const workerScript: string
/** The same for prelude.ts beside it. */
export const prelude: string
/** QuickJS's WebAssembly, gzipped, in base64. */
export const quickjsWasm: string
/** csrc/wasm/quickjs_hooks.c, gzipped, in base64. */
export const hooksWasm: string

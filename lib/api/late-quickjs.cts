// As lib/core/late-wasm.cts, for the engine.
export = (): typeof import('../engines/quickjs/transport.js') => require('../engines/quickjs/transport.js')

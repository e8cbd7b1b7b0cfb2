// As lib/core/late-wasm.cts, for the engine.
export = (): typeof import('../transports/quickjs/transport.js') =>
  require('../transports/quickjs/transport.js')

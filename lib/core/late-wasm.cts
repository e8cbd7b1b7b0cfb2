// Only those who need the embedded binary pay for reading it. This is CommonJS, as a plain `require` is the one way to
// load a module late and at once that bundlers follow.
export = (): typeof import('./wasm.js') => require('./wasm.js')

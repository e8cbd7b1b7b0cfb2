/** Node's modules where there are any. No import, so that the same file also loads in a browser. */
export const nodeBuiltin: typeof process.getBuiltinModule | undefined = globalThis.process?.getBuiltinModule

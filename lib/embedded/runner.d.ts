// Built by scripts/embed/runner.js from lib/realms/runner/.

/** A one-line script for Node, with `require` in scope. Its value is a function of a `RunnerSetup`. */
export const runner: string

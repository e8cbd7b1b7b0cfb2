import { nodeBuiltin } from './node-builtin.js'

/** For the application's developer, also on a runtime that is not Node. */
export function warnHost(message: string): void {
  if (nodeBuiltin) process.emitWarning(message, 'CodeModeWarning')
  else console.warn(message)
}

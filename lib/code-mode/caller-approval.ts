import type { CodeModeConfig } from './types.js'

/** In a call's context: how its caller, an MCP server, can ask a person when the config has no `onApproval`. */
export const CALLER_APPROVAL: unique symbol = Symbol.for('codemode-isolate.approval')

export interface Approver {
  [CALLER_APPROVAL]?: CodeModeConfig['onApproval']
}

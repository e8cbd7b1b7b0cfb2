// Asks the user of an MCP client whether a call may run.
import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/sdk/types.js'
import type { ApprovalRequest } from '../run/types.js'

const MAX_SHOWN_VALUE = 2000

/** Long strings are cut one by one, so that none can push another argument out of sight. */
export function approvalQuestion({ tool, args }: ApprovalRequest): string {
  const shorten = (_key: string, value: unknown): unknown => {
    if (typeof value === 'bigint') return String(value)
    if (typeof value !== 'string' || value.length <= MAX_SHOWN_VALUE) return value
    return `${value.slice(0, MAX_SHOWN_VALUE)}… (${value.length - MAX_SHOWN_VALUE} more characters)`
  }
  return `Allow ${tool} to run with these arguments?\n${JSON.stringify(args, shorten, 2)}`
}

/** The form has no fields: accepting it is the yes. */
export function approvalForm(request: ApprovalRequest): ElicitRequest['params'] {
  return { message: approvalQuestion(request), requestedSchema: { type: 'object', properties: {} } }
}

export function isApproval({ action, content = {} }: ElicitResult): boolean {
  return action === 'accept' && !Object.values(content).includes(false)
}

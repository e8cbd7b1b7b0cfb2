import type { Fields } from '../base/objects.js'
import { wrongOption } from '../base/options.js'

type Rule = (input: unknown, context: unknown) => unknown
export type ApprovalTest = (input: unknown, context: unknown) => Promise<boolean>

/** Undefined when no call of the tool needs approval. */
export function approvalTestOf(id: string, tool: Fields): ApprovalTest | undefined {
  const rules: Rule[] = []
  for (const flag of ['requireApproval', 'needsApproval', 'needsApprovalFn']) {
    // Mastra's MCP tools set the flag to announce the function, which alone decides.
    const rule =
      flag === 'requireApproval' && tool[flag] === true ? (tool.needsApprovalFn ?? true) : tool[flag]
    if (rule === undefined || rule === null || rule === false || rules.includes(rule as Rule)) continue
    if (rule !== true && typeof rule !== 'function') {
      throw wrongOption(`Tool "${id}"`, flag, 'a boolean or a function', rule)
    }
    rules.push(rule === true ? () => true : (rule as Rule))
  }
  if (rules.length === 0) return undefined
  return async (input, context) => {
    try {
      for (const rule of rules) if (await rule.call(tool, input, context)) return true
      return false
    } catch {
      return true // A rule that fails has not waived anything.
    }
  }
}

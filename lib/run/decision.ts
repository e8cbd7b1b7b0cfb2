// Reads a person's answer to a call that needs approval.
import { isObject } from '../base/objects.js'
import { describeValue } from '../base/options.js'

export interface Decision {
  approved: boolean
  reason?: string
  remaining?: boolean
  by?: string
}

const TYPES: Record<string, string> = {
  approved: 'boolean',
  reason: 'string',
  remaining: 'boolean',
  by: 'string',
}
const FORM = 'true, false or { approved, reason?, remaining?, by? }'

/**
 * A string says what is wrong, and follows "the decision". An unknown key is refused since it may hold a condition,
 * such as edited arguments, without which the person has not said yes. Forms write null for an empty field.
 */
export function readDecision(answer: unknown): Decision | string {
  if (typeof answer === 'boolean') return { approved: answer }
  if (!isObject(answer) || typeof answer.approved !== 'boolean')
    return `must be ${FORM}, got ${describeValue(answer)}`
  const decision: Decision = { approved: answer.approved }
  for (const [key, value] of Object.entries(answer)) {
    if (value === undefined) continue
    if (!Object.hasOwn(TYPES, key)) return `has the unknown key ${describeValue(key)}. It must be ${FORM}`
    if (value === null) continue
    if (typeof value !== TYPES[key]) return `must have a ${TYPES[key]} as ${key}, got ${describeValue(value)}`
    Object.assign(decision, { [key]: value })
  }
  return decision
}

// A plan of hundreds of writes, in a form that a person or a model can take in.
import type { PendingCall } from '../../base/outcome.js'

/** Up to so many calls are easier to read one by one. */
export const MAX_LISTED_CALLS = 10
const EXAMPLES = 3
const MAX_TOTALS = 8
const MAX_DEPTH = 4
const MAX_EXAMPLE_LENGTH = 300
/** Numbers that name something, and whose sum means nothing. */
const NO_QUANTITY = /(?:^|[._-])(?:ids?|number|at|year|timestamp)$|(?:Ids?|IDs?|Number|At)$/

export interface PlanGroup {
  tool: string
  count: number
  /** By the path of a numeric argument. The range shows an outlier that no example does. */
  totals: Record<string, { sum: number; min: number; max: number }>
  examples: unknown[]
}

/** The arguments, or the start of their JSON. */
export function shortened(args: unknown, maxLength: number): unknown {
  const json = JSON.stringify(args) as string | undefined
  return json === undefined || json.length <= maxLength
    ? args
    : `${json.slice(0, maxLength).replace(/[\ud800-\udbff]$/, '')}…`
}

function totalsOf(calls: readonly Pick<PendingCall, 'args'>[]): PlanGroup['totals'] {
  const totals = new Map<string, PlanGroup['totals'][string]>()
  function add(value: unknown, path: string, currency: string, depth: number): void {
    if (typeof value === 'number' && !NO_QUANTITY.test(path)) {
      const name = `${path || 'input'}${currency}`
      const { sum = 0, min = value, max = value } = totals.get(name) ?? {}
      totals.set(name, { sum: sum + value, min: Math.min(min, value), max: Math.max(max, value) })
    }
    if (typeof value !== 'object' || value === null || depth === MAX_DEPTH) return
    // Amounts in two currencies have no sum.
    const own =
      'currency' in value && typeof value.currency === 'string'
        ? ` (${value.currency.slice(0, 10)})`
        : currency
    for (const [key, member] of Object.entries(value))
      add(member, Array.isArray(value) ? path : path ? `${path}.${key}` : key, own, depth + 1)
  }
  for (const { args } of calls) add(args, '', '', 0)
  // Adding tenths leaves a trace in the last digits.
  for (const total of totals.values()) total.sum = Number(total.sum.toPrecision(13))
  return Object.fromEntries([...totals].slice(0, MAX_TOTALS))
}

/** By tool, in the order of their first calls. The examples are the first, a middle one and the last. */
export function groupsOf(calls: readonly Pick<PendingCall, 'tool' | 'args'>[]): PlanGroup[] {
  const byTool = new Map<string, Pick<PendingCall, 'args'>[]>()
  for (const call of calls) if (byTool.get(call.tool)?.push(call) === undefined) byTool.set(call.tool, [call])
  return Array.from(byTool, ([tool, own]) => {
    const places = Array.from({ length: EXAMPLES }, (_, at) =>
      Math.round((at * (own.length - 1)) / (EXAMPLES - 1)),
    )
    const examples = Array.from(new Set(places), (at) => shortened(own[at]!.args, MAX_EXAMPLE_LENGTH))
    return { tool, count: own.length, totals: totalsOf(own), examples }
  })
}

/** Keys and values are quoted, so that none can pass for a line of the plan. */
export function groupLines(calls: readonly Pick<PendingCall, 'tool' | 'args'>[]): string[] {
  return groupsOf(calls).flatMap(({ tool, count, totals, examples }) => [
    `${tool}: ${count} ${count === 1 ? 'call' : 'calls'}`,
    ...Object.entries(totals).map(
      ([path, { sum, min, max }]) => `  total of ${JSON.stringify(path)}: ${sum}, from ${min} to ${max}`,
    ),
    ...examples.map((args) => `  such as ${JSON.stringify(args)}`),
  ])
}

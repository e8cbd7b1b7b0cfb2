// A tool's `concurrency`, `rate`, `group` and `retry`.
import { MAX_TIMER_MS } from '../../base/limits.js'
import { type Fields, isObject } from '../../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../../base/options.js'
import { groupOf } from './group.js'
import { runWithRetries } from './retry.js'
import type { Pacing, Rate } from './types.js'

export { NoMoreAttempts, type PacedCall, type Pacing, type Rate } from './types.js'

/** Leaves room in a timer for the margin that a rate adds to its period. */
const MAX_PERIOD_MS = Math.floor(MAX_TIMER_MS / 2)

function count(owner: string, name: string, value: unknown, max?: number): number {
  if (value === undefined) throw wrongOption(owner, name, 'an integer of at least 1', value)
  return integerOption(owner, name, value, { fallback: 1, min: 1, max })
}

export function readRate(owner: string, rate: unknown): Rate | undefined {
  if (rate === undefined) return undefined
  if (!isObject(rate)) throw wrongOption(owner, 'rate', 'an object like { calls: 20, perMs: 1000 }', rate)
  checkOptionNames(`${owner}: rate`, rate, ['calls', 'perMs'])
  return {
    calls: count(owner, 'rate.calls', rate.calls),
    perMs: count(owner, 'rate.perMs', rate.perMs, MAX_PERIOD_MS),
  }
}

function readAttempts(owner: string, retry: unknown): number {
  if (retry === undefined) return 1
  if (!isObject(retry)) throw wrongOption(owner, 'retry', 'an object like { attempts: 3 }', retry)
  checkOptionNames(`${owner}: retry`, retry, ['attempts'])
  return count(owner, 'retry.attempts', retry.attempts)
}

/** Undefined for a tool that has none of the four fields. `mayRepeat`: it is a read, or idempotent. */
export function readPacing(id: string, tool: Fields, mayRepeat: boolean): Pacing | undefined {
  const { concurrency, rate, group: name, retry } = tool
  if ([concurrency, rate, name, retry].every((field) => field === undefined)) return undefined
  const owner = `Tool "${id}"`
  if (name !== undefined && (typeof name !== 'string' || name === '')) {
    throw wrongOption(owner, 'group', 'a non-empty string', name)
  }
  const limits = {
    concurrency:
      concurrency === undefined || concurrency === Infinity
        ? Infinity
        : count(owner, 'concurrency', concurrency),
    rate: readRate(owner, rate),
  }
  const attempts = readAttempts(owner, retry)
  const group = groupOf(name ?? tool)
  group.restrict(limits)
  return {
    get rate() {
      return group.slowestRate
    },
    run: (attempt, call) => runWithRetries({ id, group, attempts: mayRepeat ? attempts : 1 }, attempt, call),
  }
}

// Checks for the options that users pass, with messages that name the culprit.
import { closest, distance } from 'fastest-levenshtein'

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)
  if (typeof value === 'function') return 'a function'
  if (Array.isArray(value)) return 'an array'
  return typeof value === 'object' && value !== null ? 'an object' : String(value)
}

export function wrongOption(owner: string, name: string, expected: string, got: unknown): TypeError {
  return new TypeError(`${owner}: ${name} must be ${expected}, got ${describeValue(got)}`)
}

/** Throws unless `options` is an object with only `known` keys. */
export function checkOptionNames(
  owner: string,
  options: unknown,
  known: readonly string[],
  kind = 'option',
): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw wrongOption(owner, 'the options', 'an object', options)
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key))
  if (unknown === undefined) return
  const nearest = known.length > 0 ? closest(unknown, known) : undefined
  const advice =
    nearest !== undefined && distance(unknown, nearest) <= Math.max(2, nearest.length / 2)
      ? `Did you mean "${nearest}"?`
      : `It takes ${known.join(', ') || 'none'}.`
  throw new TypeError(`${owner}: unknown ${kind} "${unknown}". ${advice}`)
}

export interface IntegerRule {
  fallback: number
  min: number
  max?: number
}

export function integerOption(owner: string, name: string, value: unknown, rule: IntegerRule): number {
  if (value === undefined) return rule.fallback
  const { min, max = Number.MAX_SAFE_INTEGER } = rule
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value
  const range = rule.max === undefined ? `of at least ${min}` : `from ${min} to ${max}`
  throw wrongOption(owner, name, `an integer ${range}`, value)
}

// How QuickJS, which has no `Intl`, asks the engine that hosts it: ./modules/intl.ts on one side, and
// ../quickjs-worker/lent-intl.ts on the other. Everything crosses as JSON.

/** The classes of the host's `Intl`. */
export type IntlOutline = Record<string, { methods: string[]; getters: string[]; hasLocales: boolean }>

/** Whose member is asked for: `Intl` itself, one of its classes or an instance made with `args`, or a plain value. */
export type Subject =
  ['outline'] | ['static', kind?: string] | ['instance', kind: string, args: unknown[]] | ['value']

export interface Answer {
  value?: unknown
  /** The value is the tag of an `Intl.Locale`. */
  isLocale?: boolean
  error?: { name: string; message: string }
}

/** What JSON cannot hold. */
type Tagged = { $: 'undefined' | 'number' | 'bigint' | 'date'; text: string }

/** An options object may inherit its fields. */
export function toWire(value: unknown): unknown {
  const type = typeof value
  if (type === 'undefined' || type === 'bigint') return { $: type, text: `${value as string}` }
  if (Object.is(value, -0)) return { $: 'number', text: '-0' }
  if (type === 'number' && !Number.isFinite(value)) return { $: type, text: `${value as number}` }
  if (type !== 'object' || value === null) return value
  if (value instanceof Date) return { $: 'date', text: `${+value}` }
  if (Array.isArray(value)) return Array.from(value, toWire)
  const fields: Record<string, unknown> = {}
  for (const key in value as object) if (key !== '$') fields[key] = toWire((value as typeof fields)[key])
  return fields
}

export function fromWire(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(fromWire)
  const { $: type, text } = value as Tagged
  if (type === 'undefined') return undefined
  if (type === 'number') return Number(text)
  if (type === 'bigint') return BigInt(text)
  if (type === 'date') return new Date(Number(text))
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fromWire(field)]))
}

// Log entries for whatever is not plain data, format specifiers, and the less common methods of `console`.
import { errorFields } from '../../../values/error-fields.js'
import { isError, tagOf } from '../../../values/kinds.js'
import { MAX_ENTRY_LENGTH } from '../console.js'
import type { Kit } from '../kit.js'
import type { Formatter } from '../module-types.js'
import { inspect, readable } from '../support/inspect.js'

const asJson = (value: unknown): string => inspect(value, MAX_ENTRY_LENGTH)

function asNumber(value: unknown, convert: (value: string) => number): string {
  if (typeof value === 'bigint') return `${value}`
  return typeof value === 'symbol' || (typeof value === 'object' && value !== null)
    ? 'NaN'
    : `${convert(value as string)}`
}

function errorText(error: Error): string {
  const { name, message, ...fields } = errorFields(error)
  const head = message === '' ? name : `${name}: ${message}`
  return Object.keys(fields).length === 0 ? head : `${head} ${asJson(fields)}`
}

function pickColumns(rows: unknown, columns: unknown): unknown {
  if (typeof rows !== 'object' || rows === null || !Array.isArray(columns)) return rows
  const pick = (row: unknown): unknown =>
    typeof row === 'object' && row !== null
      ? Object.fromEntries(Object.entries(row).filter(([key]) => columns.includes(key)))
      : row
  if (Array.isArray(rows)) return rows.map(pick)
  return tagOf(rows) === 'Object'
    ? Object.fromEntries(Object.entries(rows).map(([key, row]) => [key, pick(row)]))
    : rows
}

export default function formatter(kit: Kit): Formatter {
  const counts = new Map<string, number>()
  const startTimes = new Map<string, number>()

  function show(value: unknown): string {
    if (typeof value === 'string') return readable(value)
    if (typeof value === 'bigint') return `${value}`
    try {
      if (isError(value)) return errorText(value)
      const text = asJson(value)
      return text[0] === '"' ? (JSON.parse(text) as string) : text
    } catch {
      return '[unreadable]'
    }
  }

  const specifiers: Record<string, (value: unknown) => string> = {
    s: show,
    d: (value) => asNumber(value, Number),
    i: (value) => asNumber(value, Number.parseInt),
    f: (value) => asNumber(value, Number.parseFloat),
    j: asJson,
    o: asJson,
    O: asJson,
    c: () => '',
  }

  function format(values: unknown[]): string {
    if (values.length === 0) return ''
    let entry = show(values[0])
    let used = 1
    if (typeof values[0] === 'string' && values.length > 1) {
      entry = entry.replace(/%([sdifjoOc%])/g, (whole, letter: string) => {
        if (letter === '%') return '%'
        return (used < values.length ? specifiers[letter]?.(values[used++]) : undefined) ?? whole
      })
    }
    for (; used < values.length; used++) {
      if (entry.length > MAX_ENTRY_LENGTH) return `${entry} ...`
      entry += ` ${show(values[used])}`
    }
    return entry
  }

  const labelOf = (values: unknown[]): string => (values[0] === undefined ? 'default' : show(values[0]))
  const group = (values: unknown[]): string | undefined => (values.length > 0 ? format(values) : undefined)

  function timeLog(values: unknown[]): string {
    const label = labelOf(values)
    const startTime = startTimes.get(label)
    if (startTime === undefined) return `${label}: no such timer`
    return [
      `${label}: ${(kit.load('clock').elapsed() - startTime).toFixed(3)}ms`,
      ...values.slice(1).map(show),
    ].join(' ')
  }

  const methods: Formatter['methods'] = {
    table: (values) => show(pickColumns(values[0], values[1])),
    dir: (values) => show(values[0]),
    assert: ([condition, ...values]) =>
      condition ? undefined : `Assertion failed${values.length > 0 ? `: ${format(values)}` : ''}`,
    group,
    groupCollapsed: group,
    count(values) {
      const label = labelOf(values)
      const count = (counts.get(label) ?? 0) + 1
      counts.set(label, count)
      return `${label}: ${count}`
    },
    countReset: (values) => void counts.delete(labelOf(values)),
    time: (values) => void startTimes.set(labelOf(values), kit.load('clock').elapsed()),
    timeLog,
    timeEnd(values) {
      const entry = timeLog([values[0]])
      startTimes.delete(labelOf(values))
      return entry
    },
  }
  return { format, methods }
}

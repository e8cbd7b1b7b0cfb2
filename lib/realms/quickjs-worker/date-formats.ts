// Lends the worker's time zones to a guest's Temporal, since QuickJS has none.
import type { FormattedDate } from '../guest/contract.js'

const MAX_FORMATS = 32
const MAX_ARGUMENTS_LENGTH = 1000
const formats = new Map<string, Intl.DateTimeFormat>()

function formatFor(json: string): Intl.DateTimeFormat {
  if (formats.size >= MAX_FORMATS) formats.clear()
  if (!formats.has(json)) {
    const [locales, options] = JSON.parse(json.slice(0, MAX_ARGUMENTS_LENGTH)) as [string[], object]
    formats.set(json, new Intl.DateTimeFormat(locales, options))
  }
  return formats.get(json)!
}

/** See `GuestPort.formatDate`. */
export function formatDate(json: string, epochMs: number): string {
  let answer: FormattedDate
  try {
    const format = formatFor(json)
    answer = { options: format.resolvedOptions(), parts: format.formatToParts(epochMs) }
  } catch (thrown) {
    answer = { problem: (thrown as Error).message }
  }
  return JSON.stringify(answer)
}

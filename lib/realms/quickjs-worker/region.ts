// A worker has the time zone and locale of its process. For a run that began in others, this stands in for them.
import type { Region } from '../../base/region.js'

const OFFSET = /GMT(?:([+-])(\d+):(\d+)(?::\d+)?)?$/
const { getTimezoneOffset: ownOffset } = Date.prototype

let region: Region | undefined

function offsetIn(timeZone: string): (this: Date) => number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
  return function () {
    if (Number.isNaN(this.getTime())) return NaN
    const [, sign, hours = 0, minutes = 0] = OFFSET.exec(format.format(this)) ?? []
    return (sign === '-' ? 1 : -1) * (+hours * 60 + +minutes)
  }
}

/** Until the next call. Returns whether anything has changed. */
export function enterRegion(foreign: Region | undefined): boolean {
  if (!foreign && !region) return false
  region = foreign
  // QuickJS learns the zone from its C library, which asks the worker's dates for their offsets.
  Date.prototype.getTimezoneOffset = foreign?.timeZone === undefined ? ownOffset : offsetIn(foreign.timeZone)
  return true
}

/** The `locales` and `options` of an `Intl` class or a locale method, with the region as their default. */
export function inRegion(args: unknown[], formatsDates: boolean): unknown[] {
  if (!region) return args
  const [locales, options] = args as [string[] | undefined, { timeZone?: unknown } | undefined]
  const { timeZone = region.timeZone } = options ?? {}
  return [
    Intl.getCanonicalLocales(locales).concat(region.locale ?? []),
    formatsDates ? { ...options, timeZone } : options,
  ]
}

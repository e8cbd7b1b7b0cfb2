// The one way by which a program learns the time. A turn's readings go into the run's record, as
// `<value>*<times>,` for each that differs from the last, and a replay of the turn is given them again.
import { FrameType } from '../../../core/frames.js'
import type { Kit, Turn } from '../kit.js'
import type { Clock } from '../module-types.js'

/** Later readings are whole milliseconds, so that a loop which watches the time leaves a short record. */
const FINE_READINGS = 1000
const MAX_UNSENT_LENGTH = 16_384

const EngineDate = Date
const { now: engineNow } = Date
const { floor } = Math
const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect

function replace(owner: object, name: string, value: unknown): void {
  defineProperty(owner, name, { value, writable: true, configurable: true })
}

function replaceDate(now: () => number): void {
  function Date(...args: unknown[]): unknown {
    if (new.target === undefined) return new EngineDate(now()).toString()
    return construct(
      EngineDate,
      args.length === 0 ? [now()] : args,
      new.target === Date ? EngineDate : new.target,
    )
  }
  defineProperty(Date, 'prototype', { value: EngineDate.prototype, writable: false })
  defineProperty(Date, 'length', { value: EngineDate.length })
  replace(Date, 'now', now)
  replace(Date, 'parse', EngineDate.parse)
  replace(Date, 'UTC', EngineDate.UTC)
  replace(EngineDate.prototype, 'constructor', Date)
  replace(globalThis, 'Date', Date)
}

/** Without a date, these format the present. */
function replaceFormats(now: () => number): void {
  const { prototype } = Intl.DateTimeFormat
  const { formatToParts } = prototype
  const boundFormat = getOwnPropertyDescriptor(prototype, 'format')?.get as () => (date: unknown) => string
  defineProperty(prototype, 'format', {
    get(this: unknown) {
      const format = apply(boundFormat, this, [])
      return (date: unknown = now()) => format(date)
    },
  })
  replace(prototype, 'formatToParts', function (this: unknown, date: unknown = now()) {
    return apply(formatToParts, this, [date])
  })
}

interface EngineTemporal {
  Now: { timeZoneId(): string }
  Instant: {
    fromEpochMilliseconds(epochMs: number): {
      toZonedDateTimeISO(zone: unknown): Record<string, () => unknown>
    }
  }
}

/** For an engine that has its own Temporal. The library in ./temporal.ts asks `Date`. */
function replaceTemporalNow({ Now, Instant }: EngineTemporal, now: () => number): void {
  const instant = () => Instant.fromEpochMilliseconds(now())
  const zoned = (zone: unknown = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone)
  replace(Now, 'instant', instant)
  replace(Now, 'zonedDateTimeISO', zoned)
  for (const kind of ['DateTime', 'Date', 'Time'])
    replace(Now, `plain${kind}ISO`, (zone: unknown) => zoned(zone)[`toPlain${kind}`]!())
}

export default function clock(kit: Kit): Clock {
  const { port } = kit
  let turn: Turn | undefined
  /** In `turn.readings`. */
  let position = 0
  let value = 0
  let timesLeft = 0
  let timesUnsent = 0
  let unsent = ''
  let fineLeft = FINE_READINGS
  let offset = 0
  let origin: number | undefined
  let elapsed = 0

  /** The fraction comes from the monotonic clock, for as long as that agrees with the calendar. */
  function live(): number {
    const whole = engineNow()
    if (fineLeft <= 0) return whole > value || whole < value - 1 ? whole : value
    fineLeft--
    const fine = offset + port.now()
    if (fine >= whole && fine < whole + 1) return floor(fine * 1000) / 1000
    offset += whole - fine
    return whole
  }

  function closeReading(): void {
    if (timesUnsent > 0) unsent += `${value}*${timesUnsent},`
    timesUnsent = 0
  }

  function flush(): void {
    closeReading()
    if (unsent !== '') port.send(FrameType.GUEST_CLOCK, turn?.number ?? 0, 0, unsent)
    unsent = ''
  }

  function takeRecorded(readings: string): void {
    const star = readings.indexOf('*', position)
    const comma = readings.indexOf(',', star)
    value = +readings.slice(position, star)
    timesLeft = +readings.slice(star + 1, comma)
    position = comma < 0 ? readings.length : comma + 1
  }

  function read(): number {
    if (turn !== kit.turn) [turn, position, timesLeft] = [kit.turn, 0, 0]
    if (timesLeft === 0 && position < turn.readings.length) takeRecorded(turn.readings)
    if (timesLeft > 0) return (timesLeft--, value)
    const next = live()
    if (next !== value) closeReading()
    value = next
    timesUnsent++
    if (unsent.length > MAX_UNSENT_LENGTH) flush()
    return value
  }

  const now = (): number => floor(read())
  replaceDate(now)
  const temporal = getOwnPropertyDescriptor(globalThis, 'Temporal')?.value as EngineTemporal | undefined
  if (temporal) replaceTemporalNow(temporal, now)
  if (kit.options.engine !== 'quickjs' && kit.mentions('Intl')) replaceFormats(now)
  return (kit.clock = {
    read,
    flush,
    isBehind: () =>
      turn === kit.turn ? timesLeft > 0 || position < turn.readings.length : kit.turn.readings !== '',
    elapsed() {
      const since = read() - (origin ??= value)
      return since > elapsed ? (elapsed = since) : elapsed
    },
  })
}

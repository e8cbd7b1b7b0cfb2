// A transport's figures, and the same as OpenTelemetry metrics if the application has registered a provider.
import { openTelemetryRegistry } from '../../run/observe/open-telemetry.js'

export interface TransportStats {
  /** Runs that have an engine. */
  live: number
  /** Runs that have given theirs up for a long wait. */
  dormant: number
  /** Runs in the queue. */
  waiting: number
  /** Runs that have failed with `BusyError` so far. */
  shed: number
  /** Helper processes or workers. */
  helpers: number
  /** Of all of them together. */
  memoryBytes: number
}

interface Measured {
  readonly name: string
  stats(): TransportStats
}

type Attributes = Record<string, string>
interface InstrumentOptions {
  description: string
  unit: string
}

interface Counter {
  add(amount: number, attributes: Attributes): void
}

interface Meter {
  createCounter(name: string, options: InstrumentOptions): Counter
  createObservableUpDownCounter(
    name: string,
    options: InstrumentOptions,
  ): {
    addCallback(callback: (result: { observe(value: number, attributes: Attributes): void }) => void): void
  }
}

interface MeterProvider {
  getMeter(name: string): Meter
}

const LEVELS = [
  ['codemode.runs.live', 'live', '{run}', 'Runs that have an engine'],
  ['codemode.runs.dormant', 'dormant', '{run}', 'Runs that wait without an engine'],
  ['codemode.runs.waiting', 'waiting', '{run}', 'Runs in the queue'],
  ['codemode.helpers', 'helpers', '{helper}', 'Helper processes or workers'],
  ['codemode.memory.usage', 'memoryBytes', 'By', 'The memory of helper processes or workers'],
] as const

const measured = new Set<Measured>()
/** Kinds stay, so that their levels are seen to fall to zero. */
const kinds = new Set<string>()
let provider: MeterProvider | undefined
let shed: Counter | undefined

const attributesOf = (kind: string): Attributes => ({ 'codemode.transport': kind })

function register(meter: Meter): void {
  shed = meter.createCounter('codemode.runs.shed', {
    description: 'Runs that failed with BusyError',
    unit: '{run}',
  })
  for (const [name, field, unit, description] of LEVELS) {
    meter.createObservableUpDownCounter(name, { description, unit }).addCallback((result) => {
      for (const kind of kinds) {
        const ofKind = [...measured].filter((source) => source.name === kind)
        result.observe(
          ofKind.reduce((sum, source) => sum + source.stats()[field], 0),
          attributesOf(kind),
        )
      }
    })
  }
}

/** For each run, since a provider may be registered at any time. */
export function startMeasuring(source: Measured): void {
  measured.add(source)
  kinds.add(source.name)
  const present = openTelemetryRegistry()?.metrics as MeterProvider | undefined
  if (present && present !== provider) register(present.getMeter('codemode-isolate'))
  provider = present
}

export function stopMeasuring(source: Measured): void {
  measured.delete(source)
}

export function countShed(source: Measured): void {
  shed?.add(1, attributesOf(source.name))
}

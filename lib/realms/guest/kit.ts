// What the runtime shares with the modules that it loads on first need. The program never sees any of it.
import type { ProgramFacts } from '../prepare/contract.js'
import type { GuestOptions, GuestPort } from './contract.js'
import type {
  CaughtErrors,
  Clock,
  Decoder,
  Failures,
  Formatter,
  LostText,
  Pages,
  SavedPrograms,
  StandIns,
  Timers,
  Values,
} from './module-types.js'

export interface Modules {
  caught: CaughtErrors
  clock: Clock
  decoder: Decoder
  failures: Failures
  formatter: Formatter
  'lost-text': LostText
  pages: Pages
  programs: SavedPrograms
  'stand-ins': StandIns
  timers: Timers
  values: Values
}

/** A module either returns the globals that it supplies, or has defined them itself. */
export interface GlobalsModule {
  globals?: Record<string, unknown>
}

/** The first time that the program used a promise as if it were its value. */
export interface PromiseMisuse {
  key: string | symbol
  site: Error
}

/** What the program does from one event to the next. Its time and its random numbers are its own. */
export interface Turn {
  number: number
  /** With the seed, it decides the turn's random numbers. */
  stream: number
  /** What the clock said when this turn was recorded, or nothing. */
  readings: string
}

export interface Kit {
  port: GuestPort
  options: GuestOptions
  /** The globals as they were before the program ran. A module's code sees these in place of the present ones. */
  builtins: typeof builtins
  facts: Omit<ProgramFacts, 'error' | 'warnings'>
  /** The prepared program's text. */
  source: string
  /** False only if the program cannot use this name. */
  mentions: (word: string) => boolean
  misuse: PromiseMisuse | undefined
  /** Set once the program may have made such a text. */
  lostText: LostText | undefined
  /** Set once a write has been held. */
  standIns: StandIns | undefined
  /** Set once the program has touched a timer. */
  timers: Timers | undefined
  /** Set once the program may read the time. */
  clock: Clock | undefined
  turn: Turn
  /** The run's secret, in hexadecimal. */
  seed: string
  /** The time as the program sees it, in whole milliseconds since the epoch. */
  now(): number
  /** Each module is evaluated once. */
  load<Name extends string>(name: Name): Name extends keyof Modules ? Modules[Name] : GlobalsModule
  warn(warning: string): void
  /** Ends the run with what was thrown. */
  fail(thrown: unknown): void
  /** Ends the run with an error that the program cannot catch. */
  stop(reason: number, cause: string): void
}

/** scripts/embed/guest.js binds each of these names around every module. */
export const builtins = {
  Array,
  ArrayBuffer,
  Error,
  JSON: { parse: JSON.parse, stringify: JSON.stringify },
  Map,
  Number,
  Object,
  Promise,
  RangeError,
  Reflect,
  RegExp,
  Set,
  String,
  Symbol,
  TypeError,
  Uint8Array,
  WeakMap,
}

export type ModuleScript = (kit: Kit) => unknown

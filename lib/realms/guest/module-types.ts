// What the runtime expects of the modules that it loads on first need.
import type { decodeText, whyNotText } from '../../base/decode.js'
import type { Place, Rules, Walk } from '../../values/walk.js'
import type { CallSite } from './call-site.js'
import type { OtherMethod } from './console.js'

export interface Failures {
  /** These three end the run. */
  report(thrown: unknown): void
  reportUnhandled(reason: unknown): void
  reportAt(error: unknown, codeLine: number, codeColumn: number): void
  warnOfMisuse(): void
  /** The error that a failed call rejects with. */
  toolError(json: string, site: CallSite): Error
  isFromTool(thrown: object): boolean
  /** The program's line on which an error was made. */
  lineOf(error: Error): number | undefined
  /** Returns `thrown`, which from now on points at `site` unless it has a position of its own. */
  blame(thrown: unknown, site: CallSite): unknown
}

export interface Decoder {
  decodeText: typeof decodeText
  whyNotText: typeof whyNotText
  TextDecoder: new (label?: string) => object
}

export interface Pages {
  /** `call` makes one call of the function `name`. */
  readAll(name: string, input: unknown, call: (input: unknown) => Promise<unknown>): Promise<unknown>
}

export interface LostText {
  /** `lost` names a value that the text should have had, and its place. */
  note(text: string, lost: string): void
  /** That of a text which the JSON has in one of its strings. */
  findIn(json: string): string | undefined
}

export interface CaughtErrors {
  /** Once the program has succeeded. An error that the `result`'s JSON quotes is not hidden. */
  warnOfHidden(result: string): void
}

export interface SavedPrograms {
  /** `load` calls the builtin with a list of arguments. */
  run(load: (args: unknown[]) => Promise<unknown>, name: unknown, input: unknown): Promise<unknown>
  /** Throws if a saved program that is under way may be making this call, and must not. */
  checkCall(name: string): void
}

export interface Formatter {
  format(values: unknown[]): string
  /** Each returns its entry, if it has one. */
  methods: Record<OtherMethod, (values: unknown[]) => string | undefined>
}

export interface StandIns {
  /** `schema` is the JSON of the tool's output schema, or of null. */
  replyOf(id: number, schema: string): object
  /** Marks arguments that hold what a calculation with a stand-in gave, so that no tool gets them. */
  argumentsFor(json: string, hasLostValue: boolean): string
  /** When the program has returned. */
  warnOfTests(): void
}

export interface Timers {
  /** How many are still to fire. */
  readonly count: number
  /** Tells the run of those that were set since the last time. Returns whether there were any. */
  announce(): boolean
  fire(id: number): void
  warnOfLeftovers(): void
  globals: {
    setTimeout(callback: unknown, delay?: unknown, ...args: unknown[]): { unref(): unknown }
    [name: string]: unknown
  }
}

export interface LateValues {
  pending: number
  /** Returns a stand-in that JSON.stringify writes as the promise's value, once nothing is pending. */
  add(promise: Promise<unknown>, place: Place, walk: Walk): unknown
}

export interface Values {
  rules: Rules
  createLateValues(): LateValues
}

export interface Clock {
  /** Milliseconds since the epoch, with a fraction. */
  read(): number
  /** Milliseconds since it was first asked. Never goes back. */
  elapsed(): number
  /** Sends the readings that the record does not have yet. */
  flush(): void
  /** In a replay: whether this turn has yet to make some of its recorded readings. */
  isBehind(): boolean
}

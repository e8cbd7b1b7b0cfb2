// What an engine (the V8 binding, QuickJS, the sandbox runner) and the guest runtime expect of each other.

/** The engine's side. The program never sees it. */
export interface GuestPort {
  /** `id` counts from 1. Every call gets one `Guest.reply`, refusals too, unless the run ends first. */
  call(id: number, name: string, argumentsJson: string): void
  /** False once the log is full, after which entries need not be formatted. */
  log(entry: string): boolean
  warn(warning: string): void
  /** Ends the run. An empty text means that the program returned nothing. */
  succeed(resultJson: string): void
  /** Ends the run with a `GuestFailure`, as JSON. */
  fail(failureJson: string): void
  /** Ends the run with an error that the program cannot catch. `reason` is a `Stop` of lib/core/frames.ts. */
  stop(reason: number, cause: string): void
  hasTool(name: string): boolean
  /** Every function name in the catalog. Its cost grows with the catalog. */
  toolNames(): string[]
  /** Evaluates one of `guestModules` in the guest's realm and returns the script's value. */
  load(module: string): unknown
  /** The guest's one source of time for timers: monotonic milliseconds. */
  now(): number
  /** The guest's one source of secure randomness: an unsigned 32-bit integer. */
  random(): number
}

export interface GuestOptions {
  /** `node` is a sandbox's own Node, whose modules and globals stay as they are. */
  engine: 'v8' | 'quickjs' | 'node'
  /** 0 when the engine has no limit. */
  memoryBytes: number
}

export interface GuestFailure {
  name: string
  message: string
  /** From 1, in the program as it was given. */
  line?: number
  column?: number
  /** A name that was probably meant as a tool. The core adds the nearest real one to the message. */
  wanted?: string
}

/**
 * The engine calls `start` or `failToCompile` once. Then, until the run ends, it drains microtasks, reports
 * rejections, calls `idle`, and waits as told. No method throws.
 */
export interface Guest {
  /** `program` is the value of `PreparedProgram.code`, evaluated as a script named `PROGRAM_FILE`. */
  start(program: unknown, facts: string): void
  /** The engine refused the code. The position counts from 1 in the prepared code; 0 when unknown. */
  failToCompile(error: unknown, line: number, column: number, facts: string): void
  /** An empty `json` stands for undefined. On failure it is `{name, message, ...fields}`. */
  reply(id: number, ok: boolean, json: string): void
  /** A promise was rejected and has no handler so far. */
  rejected(promise: unknown, reason: unknown): void
  /** A promise that was reported as rejected has gained a handler. */
  handled(promise: unknown): void
  /**
   * Runs a due timer or ends the run. Returns how many milliseconds to wait for a reply before calling again:
   * 0 for just draining microtasks, Infinity when only a reply can move the program on. Only `node`
   * passes `isStalled`: whether none of its own I/O is under way, which in other engines always holds.
   */
  idle(isStalled?: boolean): number
}

/** The value of the script `guestRuntime`. It may run long before the program is known. */
export type InstallGuest = (port: GuestPort, options: GuestOptions) => Guest

export const PROGRAM_FILE = 'program.ts'

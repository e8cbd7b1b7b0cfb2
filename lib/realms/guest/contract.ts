// What an engine (the V8 binding, QuickJS, the sandbox runner) and the guest runtime expect of each other.
import type { Clock } from './module-types.js'

/** The engine's side. The program never sees it. */
export interface GuestPort {
  /** A GUEST_ frame or STOP, for the gate. */
  send(type: number, id: number, detail: number, text: string): void
  /** False once the log is full, after which entries need not be formatted. */
  hasRoomForLogs(): boolean
  /** The next EVENT_ frame, if one is ready. */
  nextEvent(): { 0: number; 1: number; 2: number; 3: string } | undefined
  /** Only `node` has it, whose own callbacks run between steps: there is something for `step` to do. */
  wake?(): void
  /** Only `node` has it, to pace a replay by the clock. */
  follow?(clock: Clock): void
  hasTool(name: string): boolean
  /** Every function name in the catalog. Its cost grows with the catalog. */
  toolNames(): string[]
  /** Evaluates one of `guestModules` in the guest's realm and returns the script's value. */
  load(module: string): unknown
  /** Monotonic milliseconds. A program reads the time through ./modules/clock.ts, which records it. */
  now(): number
  /** Only an engine without `Intl` has it. From a `Subject` and arguments to an `Answer`, as in ./intl-wire.ts. */
  askIntl?(subject: string, member: string, args: string): string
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
  /** The plain fields of what was thrown, as JSON. */
  fields?: string
}

/**
 * The engine calls `load` or `failToCompile` once. Then, until the run ends, it drains microtasks, reports
 * rejections and calls `step`, and waits for a frame whenever that says so. No method throws.
 */
export interface Guest {
  /** `program` is the value of `PreparedProgram.code`, evaluated as a script named `PROGRAM_FILE`. */
  load(program: unknown, facts: string): void
  /** The engine refused the code. The position counts from 1 in the prepared code; 0 when unknown. */
  failToCompile(error: unknown, line: number, column: number, facts: string): void
  /** A promise was rejected and has no handler so far. */
  rejected(promise: unknown, reason: unknown): void
  /** A promise that was reported as rejected has gained a handler. */
  handled(promise: unknown): void
  /**
   * The event loop of every engine: takes one event, or ends the run. False when only a frame can move the program
   * on. Only `node` passes `isStalled`: whether none of its own I/O is under way, which in other engines always holds.
   */
  step(isStalled?: boolean): boolean
  /** What the program waits for, as far as the guest knows. */
  awaits(): 'call' | 'timer' | undefined
}

/** The value of the script `guestRuntime`. It may run long before the program is known. */
export type InstallGuest = (port: GuestPort, options: GuestOptions) => Guest

export const PROGRAM_FILE = 'program.ts'

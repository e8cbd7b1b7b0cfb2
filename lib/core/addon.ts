// Finds and loads the native addon that was built for this Node.
import { existsSync } from 'node:fs'
import { isBundled, runtimeRequire } from '../base/running-file.js'
import type { CompiledCatalog, Core, CoreRun, PatternMatcher, RunListener } from './core.js'
import type { Frame } from './frames.js'
import { bundlerRemedy, findNativeFiles } from './installation.js'

export interface EngineScripts {
  preparer: string
  /** V8's code for it, from an earlier process. */
  preparerCache?: Uint8Array
  runtime: string
  modules: Readonly<Record<string, string>>
}

export type FrameListener = (run: number, type: number, id: number, detail: number, text: string) => void

/** binding/node/engine.h. Runs are numbered by the caller. */
export interface NativeEngine {
  start(run: number, catalog: CompiledCatalog, program: string, settings: Float64Array): void
  send: FrameListener
  /** Builds spare isolates in the background. */
  warmUp(): void
  /** Frees spare isolates and their threads. The engine stays usable. */
  trim(): void
}

/** binding/node/helper_end.h. A run's frames carry the number of its seat. Nothing works after `onEnd`. */
export interface NativeHelper {
  /** The helper is killed if it announces a frame longer than any `longestFrame` so far. */
  start(
    seat: number,
    catalogSlot: number,
    settings: Float64Array,
    program: string,
    longestFrame: number,
  ): void
  send: FrameListener
  /** From now on the run's events go straight to this seat, with no copy as a string. Seat 0 ends that. */
  route(seat: number, run: CoreRun): void
  vacate(seat: number): void
  awakeSeats(): number[]
  /** Its guest sleeps, instead of computing, until so many milliseconds from now. */
  hold(seat: number, ms: number): void
  /** binding/threads/seat.h */
  seat(seat: number): { awake: boolean; megabytes: number; onlySuspected: boolean }
  isShortOfSpares(): boolean
  /** Changes all the time while any guest is awake. */
  pulse(): number
  residentBytes(): number
  /** Keeps the host alive until `onEnd`. */
  kill(): void
}

export interface HelperEnding {
  /** Or 0. */
  signal: number
  exitCode: number
  errorOutput: string
  /** The seat of the run that it died of, or 0 if it could not tell, and a `Stop` for that run. */
  culprit: number
  culpritStop: number
}

/** binding/node/hosted_run.h. The addon holds its listener only weakly, and `listener` is to keep that alive. */
export interface NativeRun extends CoreRun {
  listener?: RunListener
}

/** binding/node/hosted_gate.h */
export interface NativeGate {
  feed(
    type: number,
    id: number,
    detail: number,
    text: string,
    listener: FrameListener,
    match: PatternMatcher,
  ): void
  nextEvent(listener: FrameListener, match: PatternMatcher): Frame | undefined
  check(cpuMs: number, listener: FrameListener): number
  textCap(type: number): number
  free(): void
}

export interface Addon {
  abi: number
  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog
  createEngine(scripts: EngineScripts, memoryBytes: number, listener: FrameListener): NativeEngine
  HostedRun: new (catalog: CompiledCatalog, settings: Float64Array, listener: RunListener) => NativeRun
  HostedGate: new (catalog: CompiledCatalog, settings: Float64Array) => NativeGate
  verdictChunk: Core['verdictChunk']
  describeJournal: Core['describeJournal']
  messageChunk: Core['messageChunk']
  /** Throws when the system refuses. */
  spawnHelper(
    command: string[],
    environment: string[],
    listener: FrameListener,
    onEnd: (ending: HelperEnding) => void,
  ): NativeHelper
  /** Turns this process into a helper. */
  serve(scripts: EngineScripts, memoryBytes: number, match: PatternMatcher): never
  /** Why this process must run no more guests: a sentence with the cause, then one with the remedies. */
  exhaustion(): string | undefined
  /** See binding/threads/abandonment.h. */
  noteExitCode(code: number): void
}

const BUILD_REMEDY =
  'Use Node 20, 22, 24 or 26 on a platform with a prebuilt binary, or run `npm pack` with this Node in a clone ' +
  'of codemode-isolate and install that tarball.'

/** These claim to be a Node, whose addon would crash them. */
const OTHER_RUNTIMES = { bun: 'Bun', deno: 'Deno' }

function load(): Addon | string {
  const [, runtime] = Object.entries(OTHER_RUNTIMES).find(([key]) => process.versions[key]) ?? []
  if (runtime)
    return `this is ${runtime}, and the native addon needs Node's own V8. Run on Node, or import from codemode-isolate/quickjs.`
  const abi = process.versions.modules
  const target = `Node ${process.versions.node} (ABI ${abi}) on ${process.platform}-${process.arch}`
  const remedy = isBundled() ? bundlerRemedy() : BUILD_REMEDY
  try {
    const files = findNativeFiles()
    if (typeof files === 'string') return `${files}. ${remedy}`
    if (!existsSync(files.addon)) return `there is no native addon for ${target}. ${remedy}`
    const addon = runtimeRequire()(files.addon) as Addon
    if (addon.abi !== Number(abi))
      return `the native addon was built for ABI ${addon.abi}, not for ${target}. ${remedy}`
    if (isBundled()) {
      const fragile =
        'codemode-isolate was bundled, and has its native addon only while a copy is installed beside it'
      process.emitWarning(`${fragile}. ${remedy}`, 'CodeModeWarning')
    }
    return addon
  } catch (thrown) {
    return `the native addon does not load in ${target}: ${(thrown as Error).message}. ${remedy}`
  }
}

let loaded: Addon | string | undefined

/** Why the addon cannot be used here, and what to do about it. */
export function addonProblem(): string | undefined {
  loaded ??= load()
  return typeof loaded === 'string' ? loaded : undefined
}

/** Throws, in the name of `user`, when the addon cannot load. */
export function requireAddon(user: string): Addon {
  loaded ??= load()
  if (typeof loaded !== 'string') return loaded
  throw new Error(`${user}: ${loaded} QuickJsCodeModeTransport from codemode-isolate/quickjs needs no addon.`)
}

// Finds and loads the native addon that was built for this Node.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type { CompiledCatalog, PatternMatcher } from './core.js'

export interface EngineScripts {
  preparer: string
  runtime: string
  modules: Readonly<Record<string, string>>
}

/** binding/engine.h. Runs are named by the caller. */
export interface NativeEngine {
  start(run: number, catalog: CompiledCatalog, program: string, settings: Float64Array): void
  send(run: number, type: number, id: number, detail: number, text: string): void
  /** Feeds frames in their byte form. Returns how many bytes it has read. */
  sendBytes(frames: Uint8Array): number
  /** How many guests of ended runs have not stopped yet. */
  lingering(): number
  /** Frees spare isolates and their threads. The engine stays usable. */
  trim(): void
  /** Stops every guest, and waits briefly for the threads. */
  shutDown(): void
}

/** binding/hosted_run.h. A frame is four entries of an array: type, id, detail and text. */
export interface NativeRun {
  feed(type: number, id: number, detail: number, text: string): void
  nextReply(): [number, number, number, string] | undefined
  check(cpuMs: number): number
  textCap(type: number): number
  /** The frames for the host since the last call. */
  takeFrames(): (number | string)[] | undefined
  free(): void
}

export interface Addon {
  abi: number
  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog
  /** `onFrames` gets frames in their byte form, in a buffer that is reused once it returns. */
  Engine: new (
    scripts: EngineScripts,
    memoryBytes: number,
    onFrames: (bytes: Buffer, length: number) => void,
  ) => NativeEngine
  HostedRun: new (catalog: CompiledCatalog, settings: Float64Array, match: PatternMatcher) => NativeRun
  /** Guest threads in this process that could not be stopped, and the heap that they keep. */
  abandoned(): { threads: number; bytes: number }
  /** The resident memory of a process, in bytes; 0 when unknown. */
  residentBytes(pid: number): number
}

const REMEDY =
  'Use Node 20, 22, 24 or 26 on a platform with a prebuilt binary, or run `npm pack` with this Node in a clone ' +
  'of codemode-isolate and install that tarball. In a bundled application, keep codemode-isolate external.'

function load(): Addon | string {
  const abi = process.versions.modules
  const target = `Node ${process.versions.node} (ABI ${abi}) on ${process.platform}-${process.arch}`
  try {
    const file = `../../prebuilds/${process.platform}-${process.arch}/node-${abi}.node`
    const path = fileURLToPath(new URL(file, import.meta.url))
    if (!existsSync(path)) return `there is no native addon for ${target}. ${REMEDY}`
    const addon = createRequire(import.meta.url)(path) as Addon
    if (addon.abi === Number(abi)) return addon
    return `the native addon was built for ABI ${addon.abi}, not for ${target}. ${REMEDY}`
  } catch (thrown) {
    return `the native addon does not load in ${target}: ${(thrown as Error).message}. ${REMEDY}`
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

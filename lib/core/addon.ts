// Finds and loads the native addon that was built for this Node.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type { CompiledCatalog, PatternMatcher } from './core.js'
import type { Frame } from './frames.js'

export interface EngineScripts {
  preparer: string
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

/** binding/node/hosted_core.h. Only a gate takes `match`. */
export interface NativeCore {
  feed(
    type: number,
    id: number,
    detail: number,
    text: string,
    listener: FrameListener,
    match?: PatternMatcher,
  ): number
  nextEvent(listener: FrameListener, match?: PatternMatcher): Frame | undefined
  check(cpuMs: number, listener: FrameListener): number
  textCap(type: number): number
  free(): void
}

export interface Addon {
  abi: number
  compileCatalog(description: string, match: PatternMatcher): CompiledCatalog
  createEngine(scripts: EngineScripts, memoryBytes: number, listener: FrameListener): NativeEngine
  HostedCore: new (isGate: boolean, catalog: CompiledCatalog, settings: Float64Array) => NativeCore
  /** Turns this process into a helper. */
  serve(scripts: EngineScripts, memoryBytes: number, socket: number, match: PatternMatcher): never
  /** Decodes the whole frames at the start of `bytes`, and returns how many bytes they took. */
  readFrames(bytes: Buffer, listener: FrameListener): number
  /** Why this process must run no more guests: a sentence with the cause, then one with the remedies. */
  exhaustion(): string | undefined
  /** See binding/threads/abandonment.h. */
  noteExitCode(code: number): void
  /** 0 when unknown. */
  residentBytes(pid: number): number
  /** What a guest within this memory limit never adds to its process. */
  residentAllowance(memoryBytes: number): number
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

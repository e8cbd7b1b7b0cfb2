// What the host and a QuickJS worker say to each other. A worker holds one run at a time.
import type { Region } from '../../base/region.js'

export interface EngineModules {
  quickjs: WebAssembly.Module
  /** csrc/wasm/quickjs_hooks.c */
  hooks: WebAssembly.Module
  core: WebAssembly.Module
}

export interface GuestScripts {
  prelude: string
  guestRuntime: string
  guestModules: Readonly<Record<string, string>>
}

export interface EngineOptions {
  memoryBytes: number
  maxStackSizeBytes: number
}

export type FrameMessage = [type: number, id: number, detail: number, text: string]

export interface BootMessage {
  kind: 'boot'
  modules: EngineModules
  scripts: GuestScripts
  options: EngineOptions
  /** The thread's own stack was not sized to fit `maxStackSizeBytes`, since a browser has no such setting. */
  fixedThreadStack: boolean
  /** See ./seat.ts. */
  seatMemory: SharedArrayBuffer | undefined
}

export interface RunMessage {
  kind: 'run'
  program: string
  settings: Float64Array
  /** Only when it is not the worker's own. */
  region?: Region
  catalogKey: number
  /** Only when the worker does not have the catalog. */
  description?: string
  /** A catalog to drop. */
  forget?: number
}

export type ToWorker = BootMessage | RunMessage | FrameMessage

export type FromWorker =
  | { kind: 'ready' }
  /** It could not boot, or cannot go on. */
  | { kind: 'broken'; cause: string }
  /** Comes before a frame: the run has by now taken this much memory, which only ending the worker gives back. */
  | { kind: 'grown'; bytes: number }
  | FrameMessage

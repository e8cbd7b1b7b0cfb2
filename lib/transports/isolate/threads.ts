// The addon's engine for one memory limit. Transports share it, so making one for each request costs nothing.
import { isMainThread } from 'node:worker_threads'
import type { Addon, NativeEngine } from '../../core/addon.js'
import { engineScripts } from '../../core/engine-scripts.js'
import { loadCore } from '../../core/load.js'
import { newSettings } from '../../core/settings.js'
import type { HostRun } from '../host-run.js'

const engines = new Map<number, IsolateEngine>()

/** The addon has to exit in Node's place when a thread was abandoned. The last listener sees the final code. */
function reportExitCode(addon: Addon): void {
  const report = (code: number): void => addon.noteExitCode(Number(process.exitCode ?? code))
  process.on('exit', report)
  process.on('beforeExit', () => process.off('exit', report).on('exit', report))
}

export class IsolateEngine {
  static shared(addon: Addon, memoryBytes: number): IsolateEngine {
    if (engines.size === 0 && isMainThread) reportExitCode(addon)
    let engine = engines.get(memoryBytes)
    if (!engine) engines.set(memoryBytes, (engine = new IsolateEngine(addon, memoryBytes)))
    return engine
  }

  private readonly native: NativeEngine
  private readonly runs = new Map<number, HostRun>()
  private readonly settings = newSettings()
  private lastId = 0
  private users = 0

  private constructor(
    addon: Addon,
    private readonly memoryBytes: number,
  ) {
    this.native = addon.createEngine(engineScripts, memoryBytes, (run, type, id, detail, text) => {
      this.runs.get(run)?.receive(type, id, detail, text)
    })
  }

  /** Spare isolates are kept while anyone has joined and not left. */
  join(): void {
    if (this.users++ === 0) this.native.warmUp()
  }

  leave(): void {
    if (--this.users === 0) this.native.trim()
  }

  alert(): void {
    this.native.alert()
  }

  start(run: HostRun, onEnd: () => void): void {
    const { native, runs, memoryBytes } = this
    const id = (this.lastId = (this.lastId + 1) >>> 0)
    native.start(
      id,
      run.catalog.compiledBy(loadCore()),
      run.options.program,
      run.settings(memoryBytes, 0, this.settings),
    )
    runs.set(id, run)
    run.onEnd = () => {
      runs.delete(id)
      onEnd()
    }
    run.connect((type, callId, detail, text) => native.send(id, type, callId, detail, text))
  }
}

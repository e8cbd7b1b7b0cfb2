// The addon's guest threads for one memory limit. Transports share it, so making one for each request costs nothing.
import { isMainThread } from 'node:worker_threads'
import type { Addon, NativeEngine } from '../../core/addon.js'
import { engineScripts } from '../../core/engine-scripts.js'
import { isLastOfGate } from '../../core/frames.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import { Admission, type Engines } from '../scheduler/admission.js'

/** Each has a thread. */
const MAX_RUNS = 1024

const engines = new Map<number, IsolateThreads>()

/** The addon has to exit in Node's place when a thread was abandoned. The last listener sees the final code. */
function reportExitCode(addon: Addon): void {
  const report = (code: number): void => addon.noteExitCode(Number(process.exitCode ?? code))
  process.on('exit', report)
  process.on('beforeExit', () => process.off('exit', report).on('exit', report))
}

export class IsolateThreads implements Engines {
  static shared(addon: Addon, memoryBytes: number): IsolateThreads {
    if (engines.size === 0 && isMainThread) reportExitCode(addon)
    let engine = engines.get(memoryBytes)
    if (!engine) engines.set(memoryBytes, (engine = new IsolateThreads(addon, memoryBytes)))
    return engine
  }

  readonly kind = 'isolate'
  readonly admission = new Admission(this, { runs: MAX_RUNS, memoryBytes: Infinity })
  private readonly native: NativeEngine
  private readonly runs = new Map<number, Run>()
  private lastId = 0
  private users = 0

  private constructor(addon: Addon, memoryBytes: number) {
    this.native = addon.createEngine(engineScripts, memoryBytes, (run, type, id, detail, text) => {
      this.runs.get(run)?.receive(type, id, detail, text)
      if (isLastOfGate(type)) this.runs.delete(run)
    })
  }

  /** Spare isolates are kept while anyone has joined and not left. */
  join(): void {
    if (this.users++ === 0) this.native.warmUp()
  }

  leave(): void {
    if (--this.users === 0) this.native.trim()
  }

  start(run: Run): boolean {
    const { native } = this
    const id = (this.lastId = (this.lastId + 1) >>> 0)
    native.start(id, run.plan.catalog.compiledBy(loadCore()), run.request.program, run.settings)
    this.runs.set(id, run)
    run.attach((type, callId, detail, text) => native.send(id, type, callId, detail, text))
    return true
  }

  // The addon starts and ends the threads, and their memory is the host's own.
  release(): void {}
  grow(): void {}
  count = (): { all: number; booting: number } => ({ all: 0, booting: 0 })
  memoryBytes = (): number => 0
  weigh = (): number => 0
}

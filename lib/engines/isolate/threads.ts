// The addon's guest threads for one memory limit. Transports share them, so making one for each request costs nothing.
import { isMainThread } from 'node:worker_threads'
import { messageOf } from '../../base/objects.js'
import type { Addon, NativeEngine } from '../../core/addon.js'
import { loadCore } from '../../core/load.js'
import type { Run } from '../../run/run.js'
import type { Demand, Engine, Placement, Report } from '../scheduler/engine.js'
import { Scheduler } from '../scheduler/scheduler.js'

/** Each has a thread. */
const MAX_RUNS = 1024

const schedulers = new Map<number, Scheduler>()

/** The addon has to exit in Node's place when a thread was abandoned. The last listener sees the final code. */
function reportExitCode(addon: Addon): void {
  const report = (code: number): void => addon.noteExitCode(Number(process.exitCode ?? code))
  process.on('exit', report)
  process.on('beforeExit', () => process.off('exit', report).on('exit', report))
}

/** The addon starts and ends the threads, and their memory is the host's own. After `end` it can be opened again. */
class IsolateThreads implements Engine {
  state: Engine['state'] = 'ending'
  readonly memoryBytes = 0
  private native: NativeEngine | undefined
  private readonly runs = new Map<number, Run>()
  private readonly ids = new Map<Run, number>()
  private lastId = 0
  private report: Report | undefined

  constructor(
    private readonly addon: Addon,
    private readonly limitBytes: number,
  ) {}

  get load(): number {
    return this.runs.size
  }

  open(report: Report): this {
    this.state = 'booting'
    this.report = report
    this.boot().catch((thrown: unknown) => this.close(messageOf(thrown)))
    return this
  }

  start({ run }: Demand): void {
    const native = this.native!
    const id = (this.lastId = (this.lastId + 1) >>> 0)
    native.start(id, run.plan.catalog.compiledBy(loadCore()), run.request.program, run.settings)
    this.runs.set(id, run)
    this.ids.set(run, id)
    run.attach((type, callId, detail, text) => native.send(id, type, callId, detail, text))
  }

  release(run: Run): void {
    this.runs.delete(this.ids.get(run)!)
    this.ids.delete(run)
  }

  weigh(): number {
    return 0
  }

  async end(): Promise<void> {
    this.close()
  }

  private async boot(): Promise<void> {
    const { engineScripts } = await import('../../core/engine-scripts.js')
    if (this.state !== 'booting') return
    this.native ??= this.addon.createEngine(engineScripts, this.limitBytes, (run, type, id, detail, text) =>
      this.runs.get(run)?.receive(type, id, detail, text),
    )
    this.native.warmUp()
    this.state = 'open'
    this.report?.({ kind: 'booted' })
  }

  private close(bootFailure?: string): void {
    if (this.state === 'ending') return
    this.state = 'ending'
    this.native?.trim()
    this.report?.({ kind: 'gone', bootFailure })
  }
}

function placementOn(threads: IsolateThreads): Placement {
  return {
    name: 'isolate',
    idleMs: 60_000,
    lastIdleMs: Infinity,
    choose: (engines) => engines.find(({ state }) => state === 'open'),
    missing: (engines, refused) => refused.slice(0, 1 - engines.length).map(({ region }) => region),
    create: (report) => threads.open(report),
  }
}

export function sharedScheduler(addon: Addon, memoryBytes: number): Scheduler {
  if (schedulers.size === 0 && isMainThread) reportExitCode(addon)
  let scheduler = schedulers.get(memoryBytes)
  if (!scheduler) {
    const placement = placementOn(new IsolateThreads(addon, memoryBytes))
    scheduler = new Scheduler(placement, { runs: MAX_RUNS, memoryBytes: Infinity })
    schedulers.set(memoryBytes, scheduler)
  }
  return scheduler
}

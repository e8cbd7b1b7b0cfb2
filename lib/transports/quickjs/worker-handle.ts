// The host's end of one QuickJS worker.
import type { Catalog } from '../../core/catalog.js'
import { FrameType, Stop } from '../../core/frames.js'
import type { EngineOptions, FromWorker, RunMessage } from '../../realms/quickjs-worker/messages.js'
import type { RemoteRun } from '../remote-run.js'
import { loadAssets } from './assets.js'
import { startThread, type Thread } from './thread.js'

const MAX_CATALOGS = 16

export interface WorkerOwner {
  /** It has booted, or has finished a run. */
  onFree(worker: WorkerHandle): void
  /** It has been ended. `bootFailure` says why, if it never got as far as a run. */
  onGone(worker: WorkerHandle, bootFailure?: string): void
}

export class WorkerHandle {
  state: 'booting' | 'idle' | 'busy' | 'gone' = 'booting'
  run: RemoteRun | undefined
  private thread: Thread | undefined
  /** The keys of the catalogs that it has compiled, least recently used first. */
  private readonly catalogs = new Set<number>()
  private bloated = false

  constructor(
    options: EngineOptions,
    private readonly owner: WorkerOwner,
  ) {
    this.boot(options).catch((error: Error) => this.fail(error.message))
  }

  start(run: RemoteRun): void {
    const { thread } = this
    if (!thread) return
    this.state = 'busy'
    this.run = run
    const settings = run.attach({ send: (...frame) => thread.post(frame), kill: () => void this.end() })
    thread.hold(true)
    thread.post({
      kind: 'run',
      program: run.host.options.program,
      settings,
      ...this.introduce(run.host.catalog),
    })
  }

  /** Whoever ends a busy worker also ends its run. */
  async end(bootFailure?: string): Promise<void> {
    if (this.state === 'gone') return
    this.state = 'gone'
    this.run = undefined
    const ended = this.thread?.terminate()
    this.owner.onGone(this, bootFailure)
    await ended
  }

  private async boot(options: EngineOptions): Promise<void> {
    const { source, modules, scripts } = await loadAssets()
    if (this.state === 'gone') return
    this.thread = startThread(source, options.maxStackSizeBytes, (message) => this.receive(message))
    this.thread.post({ kind: 'boot', modules, scripts, options, fixedThreadStack: this.thread.fixedStack })
  }

  private receive(message: FromWorker): void {
    if (this.state === 'gone') return
    if (Array.isArray(message)) {
      const { run } = this
      // Freed first, so that a run which the outcome leads to finds this worker.
      if (message[0] === FrameType.DONE) this.free()
      run?.receive(...message)
    } else if (message.kind === 'ready') this.free()
    else if (message.kind === 'bloated') this.bloated = true
    else this.fail(message.cause)
  }

  private free(): void {
    if (this.bloated) return void this.end()
    this.state = 'idle'
    this.run = undefined
    this.thread?.hold(false)
    this.owner.onFree(this)
  }

  private fail(cause: string): void {
    const { run } = this
    void this.end(this.state === 'booting' ? cause : undefined)
    run?.lose(Stop.ENGINE, `the QuickJS worker broke down: ${cause}`)
  }

  private introduce({
    key,
    description,
  }: Catalog): Pick<RunMessage, 'catalogKey' | 'description' | 'forget'> {
    const known = this.catalogs.delete(key)
    this.catalogs.add(key)
    if (known) return { catalogKey: key }
    const [forget] = this.catalogs.size > MAX_CATALOGS ? this.catalogs : []
    if (forget !== undefined) this.catalogs.delete(forget)
    return { catalogKey: key, description, forget }
  }
}

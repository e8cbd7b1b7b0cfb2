// A QuickJS worker. It runs as a plain script, in node:worker_threads or a Web Worker.
import { MIB } from '../../base/limits.js'
import type { FrameSink } from '../../core/frames.js'
import { matchPattern } from '../../core/patterns.js'
import { WasmCore } from '../../core/wasm-core.js'
import type { Prepare } from '../prepare/contract.js'
import { QuickJsGuest } from './guest.js'
import { type Engine, Job, type KnownCatalog } from './job.js'
import { forgetIntlInstances } from './lent-intl.js'
import { Machine } from './machine.js'
import type { BootMessage, FromWorker, RunMessage, ToWorker } from './messages.js'
import { enterRegion } from './region.js'
import { Seat } from './seat.js'
import { fitStackToThread } from './thread-stack.js'
import { callableNames, type CatalogTool } from '../../core/catalog.js'

type Post = (message: FromWorker) => void

class Server {
  private readonly catalogs = new Map<number, KnownCatalog>()
  private job: Job | undefined
  private coreBytesBeforeRun = 0
  private reportedBytes = 0

  constructor(
    private readonly post: Post,
    private readonly machine: Machine,
    private readonly engine: Engine & { core: WasmCore },
  ) {}

  receive(message: Exclude<ToWorker, BootMessage>): void {
    // A frame that crossed its gate's last finds no job.
    if (Array.isArray(message)) return this.job?.fromHost(...message)
    if (enterRegion(message.region)) forgetIntlInstances()
    this.job = new Job(this.engine, this.catalogOf(message), message.settings, this.toHost, () => {
      this.job = undefined
      this.engine.guest.reset()
    })
    this.coreBytesBeforeRun = this.engine.core.memoryBytes
    this.job.start(message.program)
  }

  private readonly toHost: FrameSink = (type, id, detail, text) => {
    const bytes = this.bytesTaken()
    if (Math.abs(bytes - this.reportedBytes) >= MIB)
      this.post({ kind: 'grown', bytes: (this.reportedBytes = bytes) })
    this.engine.seat?.notePosted(text)
    this.post([type, id, detail, text])
  }

  private bytesTaken(): number {
    return this.machine.heapBytes + this.engine.core.memoryBytes - this.coreBytesBeforeRun
  }

  private catalogOf({ catalogKey, description = '[]', forget }: RunMessage): KnownCatalog {
    if (forget !== undefined) this.catalogs.delete(forget)
    let catalog = this.catalogs.get(catalogKey)
    if (!catalog) {
      const names = new Set(callableNames(JSON.parse(description) as CatalogTool[]))
      catalog = { compiled: this.engine.core.compileCatalog(description, matchPattern), names }
      this.catalogs.set(catalogKey, catalog)
    }
    return catalog
  }
}

/** Returns the listener for the host's messages. */
export default function serve(post: Post, prepare: Prepare): (message: ToWorker) => void {
  let server: Server | undefined

  async function boot({
    modules,
    scripts,
    options,
    fixedThreadStack,
    seatMemory,
  }: BootMessage): Promise<void> {
    const machine = await Machine.start(modules, options)
    const maxStackSizeBytes = fixedThreadStack
      ? fitStackToThread(machine, options)
      : options.maxStackSizeBytes
    const guest = new QuickJsGuest(machine, scripts, { ...options, maxStackSizeBytes })
    const seat = seatMemory && new Seat(seatMemory)
    server = new Server(post, machine, { core: new WasmCore(modules.core), guest, prepare, seat })
    post({ kind: 'ready' })
  }

  const giveUp = (error: unknown) => post({ kind: 'broken', cause: (error as Error).message })

  return (data) => {
    try {
      if (!Array.isArray(data) && data.kind === 'boot') boot(data).catch(giveUp)
      else server?.receive(data)
    } catch (error) {
      giveUp(error)
    }
  }
}

// The jobs that this host is carrying, and how a message reaches one that another host carries.
//
// A wake-up goes to any host. One that finds the job busy elsewhere pins its id to a board in the store. Each host
// looks at that board with one request, however many jobs it has, and reads the journals of its own again.
import { journalText } from '../durable/chain.js'
import type { Run } from '../run/run.js'
import type { WakingStore } from '../stores/features.js'
import type { StoreScope } from '../stores/store.js'

const LOOK_MS = 250

export class LiveJobs {
  private readonly jobs = new Map<string, { run: Run; scope: StoreScope }>()
  private readonly board: StoreScope
  private isWatching = false

  constructor(
    private readonly store: WakingStore,
    tool: string,
  ) {
    this.board = { tool: `${tool}\nmessages`, conversation: '' }
  }

  add(run: Run, scope: StoreScope): void {
    const job = { run, scope }
    this.jobs.set(run.id, job)
    void run.outcome.then(() => this.jobs.get(run.id) === job && this.jobs.delete(run.id))
    if (!this.isWatching) void this.watch()
  }

  get(runId: string): Run | undefined {
    return this.jobs.get(runId)?.run
  }

  /** Has whoever carries the job read its journal's messages. */
  async notify(runId: string): Promise<void> {
    const job = this.jobs.get(runId)
    if (!job) return void (await this.store.saveValue(this.board, runId, new Uint8Array(), Infinity))
    const stored = await this.store.read(job.scope, runId)
    if (stored) job.run.core.readMessages(journalText(stored))
  }

  async unpin(runId: string): Promise<void> {
    await this.store.deleteValue(this.board, runId)
  }

  private async watch(): Promise<void> {
    this.isWatching = true
    do {
      await new Promise((resolve) => void setTimeout(resolve, LOOK_MS).unref?.())
      // The message's wake-up keeps coming back while the job is busy, so a look that fails loses nothing.
      if (this.jobs.size > 0) await this.look().catch(() => {})
    } while (this.jobs.size > 0)
    this.isWatching = false
  }

  private async look(): Promise<void> {
    for (const { key: runId } of await this.store.listValues(this.board)) {
      if (!this.jobs.has(runId)) continue
      await this.unpin(runId)
      await this.notify(runId)
    }
  }
}

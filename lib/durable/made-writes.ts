// The writes of a run and its retries, held under the journal's lease so that the host can say more about them.
import type { RunChange, StoreScope } from '../stores/store.js'
import { Chain, type DescribedWrite } from './chain.js'
import type { Storage } from './durable-call.js'
import { Journal } from './journal.js'
import { busyError, notFoundError } from './refusals.js'
import { fromStore } from './store-errors.js'

export interface MadeWrite extends DescribedWrite {
  /** A write that was repeated under its `callId` is in the journal several times. */
  places: { attempt: number; id: number }[]
}

/** After a refusal an API would only repeat its answer to the same key. */
export function undoIdOf({ callId, undoRefusals = 0 }: MadeWrite): string {
  return `${callId}-undo${undoRefusals > 0 ? `-${undoRefusals + 1}` : ''}`
}

/** In the order in which they took effect. */
function writesOf(chain: Chain): MadeWrite[] {
  const byCallId = new Map<string, MadeWrite>()
  chain.writesByAttempt().forEach((writes, index) => {
    for (const write of writes.toSorted((one, other) => one.order - other.order)) {
      const known = byCallId.get(write.callId)
      const places = [...(known?.places ?? []), { attempt: index + 1, id: write.id }]
      // A later failure does not take back what an earlier try has done, or may have.
      const isOutweighed = known?.state === 'done' || (known?.state === 'unknown' && write.state === 'failed')
      if (!isOutweighed) byCallId.delete(write.callId)
      byCallId.set(write.callId, { ...(isOutweighed ? known : write), places })
    }
  })
  return [...byCallId.values()]
}

export class MadeWrites {
  readonly all: MadeWrite[]

  constructor(
    private readonly storage: Storage,
    private readonly journal: Journal,
    readonly chain: Chain,
  ) {
    this.all = writesOf(chain)
  }

  /** Rejects unless the store has confirmed it. `effect` is an `Effect`. */
  record(write: MadeWrite, about: 'write' | 'undo', effect: number, json: string): Promise<void> {
    return this.commit(this.chunkOf(write, about, effect, json))
  }

  /** For how an undo has ended, which is worth keeping even when the lease is gone. Never rejects. */
  recordLate(write: MadeWrite, effect: number, json: string): Promise<void> {
    return this.journal.appendLate(this.chunkOf(write, 'undo', effect, json))
  }

  async commit(chunk: string, runs: RunChange[] = []): Promise<void> {
    const { journal, storage } = this
    const failure = await fromStore(() => journal.enqueue(() => journal.commit(chunk, runs)), storage.timeout)
    if (failure) throw failure
  }

  private chunkOf({ places }: MadeWrite, about: 'write' | 'undo', effect: number, json: string): string {
    const { core } = this.storage
    return places
      .map(({ attempt, id }) => core.verdictChunk(about === 'undo', attempt, id, effect, json))
      .join('')
  }
}

/** No run of the chain can go on, and no other undo, until `use` has settled. */
export async function withMadeWrites<Result>(
  storage: Storage,
  scope: StoreScope,
  runId: string,
  use: (writes: MadeWrites) => Promise<Result>,
): Promise<Result> {
  const { store, core, timeout } = storage
  const journal = new Journal(store, scope, runId)
  const stored = await fromStore(() => journal.acquire(runId), timeout)
  if (stored === 'busy') throw busyError(runId)
  if (!stored) throw notFoundError(runId)
  journal.keepLease(() => void journal.enqueue(() => journal.commit('', [])))
  try {
    return await use(new MadeWrites(storage, journal, new Chain(core, stored)))
  } finally {
    journal.letLapse()
    await fromStore(() => journal.enqueue(() => journal.release()), timeout).catch(() => undefined)
  }
}

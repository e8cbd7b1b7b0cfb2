// Counts the tries at recovering a job, and gives up one that cannot be recovered. Each try is stored before the replay
// begins, as that may bring the host down.
import { newId } from '../base/ids.js'
import type { CodeModeError } from '../base/outcome.js'
import { Chain, type DamagedRecord } from '../durable/chain.js'
import type { Storage } from '../durable/durable-call.js'
import { CHECK_FIRST } from '../durable/refusals.js'
import { hasEnded } from '../stores/options.js'
import type { StoredRun, StoreScope } from '../stores/store.js'
import { errand, type JobSynopsis } from './errands.js'

export const MAX_TRIES = 5
const FIRST_BACKOFF_MS = 500
/** A job that lived this long after its last try was not what brought its host down. */
const SOUND_AFTER_MS = 60_000

export const canResume = ({ status }: StoredRun): boolean => status === 'waiting' || status === 'interrupted'

export function wasLost({ status, summary }: StoredRun): boolean {
  return status === 'interrupted' && !summary?.isHandedOver
}

/** When a job that was lost may be tried again. */
export function nextTryAt({ updatedAt, summary }: StoredRun, leaseMs: number): number {
  const { tries = 0 }: JobSynopsis = summary ?? {}
  return updatedAt + Math.min(FIRST_BACKOFF_MS, leaseMs / 4) * 2 ** tries
}

export function givingUp({ error }: JobSynopsis): CodeModeError {
  const cause = error ? error.message : 'Its host went away while it ran.'
  return {
    name: error?.name === 'StoreError' ? error.name : 'EngineError',
    message: `The run was interrupted again and again, and is given up after ${MAX_TRIES} tries to recover it. ${cause}`,
  }
}

export function errorOfDamage({ name, message }: DamagedRecord): CodeModeError {
  return { name, message: `${message}. ${CHECK_FIRST}` }
}

/**
 * Ends a job whose journal cannot be read, by its row alone. With `tells`, `onOutcome` is to hear of that. False while
 * another host holds the journal.
 */
export async function failUnread(
  { store }: Storage,
  scope: StoreScope,
  runId: string,
  error: CodeModeError,
  tells: boolean,
): Promise<boolean> {
  const lease = newId()
  const held = await store.acquire(scope, runId, lease)
  if (typeof held !== 'object') return held === undefined
  const { journalId, summary } = held.run
  const ending = !hasEnded(held.run) && {
    runs: [{ runId, status: 'failed' as const, summary: { ...summary, error } }],
    wakeUps: tells ? [errand('outcome', runId)] : [],
  }
  return store.commit({
    scope,
    journalId,
    lease,
    bytes: new Uint8Array(),
    runs: [],
    ...ending,
    release: true,
  })
}

export class Tries {
  constructor(
    private readonly storage: Storage,
    private readonly scope: StoreScope,
    private readonly runId: string,
  ) {}

  /** Gives the count with this one, or undefined when another host has got to the job first. */
  add(): Promise<JobSynopsis | undefined> {
    return this.change(({ tries = 0, triedAt = 0 }, { last }) => ({
      tries: last.savedAt - triedAt > SOUND_AFTER_MS ? 1 : tries + 1,
      triedAt: Date.now(),
    }))
  }

  /** Says why the job did not go on, and takes a try back that was no fault of the job. */
  async note({ name, message }: CodeModeError, takesBack: boolean): Promise<void> {
    await this.change(({ tries = 0 }) => ({ error: { name, message }, tries: tries - Number(takesBack) }))
  }

  private async change(
    how: (old: JobSynopsis, chain: Chain) => JobSynopsis,
  ): Promise<JobSynopsis | undefined> {
    const { storage, scope, runId } = this
    const lease = newId()
    const held = await storage.store.acquire(scope, runId, lease)
    if (typeof held !== 'object') return undefined
    const { journalId, status, summary: old = {} } = held.run
    let summary: JobSynopsis | undefined
    try {
      if (canResume(held.run)) summary = { ...old, ...how(old, new Chain(storage.core, held)) }
    } finally {
      const runs = summary
        ? [{ runId, status: status === 'waiting' ? status : ('running' as const), summary }]
        : []
      await storage.store.commit({ scope, journalId, lease, bytes: new Uint8Array(), runs, release: true })
    }
    return summary
  }
}

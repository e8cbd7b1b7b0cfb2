// The wake-ups of a job, and what its row says beside its status. Both are part of the stored format.
import type { RunSynopsis, StoredRun, WakeUp } from '../stores/store.js'

/**
 * `run`: resume it unless a host has it. A job that is running or waiting always has one: its recovery, or its timer.
 * `signal` and `end`: its journal has a new message. `outcome`: tell `onOutcome`.
 */
export type ErrandKind = 'run' | 'signal' | 'end' | 'outcome'

export interface Errand {
  kind: ErrandKind
  runId: string
  /** When it was first due, however often it has been put off since. */
  dueAt: number
}

export const errandKey = (kind: ErrandKind, runId: string): string => `${kind} ${runId}`

/** Without a time it is due at once, whatever this host's clock says. */
export function errand(kind: ErrandKind, runId: string, atMs = 0): WakeUp {
  const payload: Errand = { kind, runId, dueAt: atMs || Date.now() }
  return { key: errandKey(kind, runId), atMs, payload }
}

export const CANCELLED = {
  name: 'AbortError',
  message: 'The run was cancelled. Writes that it had made stand.',
}

export interface JobSynopsis extends RunSynopsis {
  /** Recoveries since it last slept or paused, and when the last began. */
  tries?: number | undefined
  triedAt?: number | undefined
  /** A host that drained has left it, which is no fault of the job. */
  isHandedOver?: boolean
  /** It has a wake-up, so some host will go on with it. A run of a code mode without jobs has none. */
  isJob?: boolean
  /** Of one that is waiting. */
  wakeAt?: number
}

/** Of a run that has not ended or paused. */
export const isJob = ({ status, summary }: StoredRun): boolean =>
  status === 'waiting' || summary?.isJob === true

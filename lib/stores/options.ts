// The options that every store takes, and the lifetimes that follow from them.
import { DAY_MS, MAX_TIMER_MS } from '../base/limits.js'
import { checkOptionNames, integerOption } from '../base/options.js'
import type { RunStatus } from './store.js'

export interface StoreOptions {
  /** How long a host that has died keeps others from its run. Default 20,000. */
  leaseMs?: number
  /** How long ended runs and saved values are kept. Default 7 days. */
  keepEndedMs?: number
  /** How long paused, running and interrupted runs are kept. Default 30 days. */
  keepPausedMs?: number
}

export type Lifetimes = Required<StoreOptions>

/** A holder renews this often, so that one lost renewal costs it nothing. */
export const RENEWALS_PER_LEASE = 3
/** Added to the time of day, it is still a safe integer. */
export const FOREVER_MS = 2 ** 52
const MAX_SWEEP_INTERVAL_MS = 60_000

/** `others` names the options that only this store has. */
export function readLifetimes(owner: string, options: StoreOptions, others: string[] = []): Lifetimes {
  checkOptionNames(owner, options, ['leaseMs', 'keepEndedMs', 'keepPausedMs', ...others])
  const keep = (name: keyof StoreOptions, days: number) => {
    const value = options[name] === Infinity ? FOREVER_MS : options[name]
    return Math.min(FOREVER_MS, integerOption(owner, name, value, { fallback: days * DAY_MS, min: 1 }))
  }
  return {
    leaseMs: integerOption(owner, 'leaseMs', options.leaseMs, {
      fallback: 20_000,
      min: 1,
      max: MAX_TIMER_MS,
    }),
    keepEndedMs: keep('keepEndedMs', 7),
    keepPausedMs: keep('keepPausedMs', 30),
  }
}

export const ENDED_STATUSES: readonly RunStatus[] = ['failed', 'succeeded']

export const hasEnded = ({ status }: { status: RunStatus }): boolean => ENDED_STATUSES.includes(status)

/** How long a journal whose runs have these statuses is kept. */
export function keepMsFor({ keepEndedMs, keepPausedMs }: Lifetimes, statuses: RunStatus[]): number {
  if (statuses.includes('waiting')) return FOREVER_MS
  return statuses.every((status) => ENDED_STATUSES.includes(status)) ? keepEndedMs : keepPausedMs
}

/** A store that is in use removes what has expired this often. */
export function sweepIntervalMs({ keepEndedMs, keepPausedMs }: Lifetimes): number {
  return Math.min(MAX_SWEEP_INTERVAL_MS, keepEndedMs, keepPausedMs)
}

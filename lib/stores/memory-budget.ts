// Keeps what a MemoryStore holds within its size, and forgets what has expired.
import { scopeName } from './records.js'
import type { StoreScope } from './store.js'

/** About what V8 spends on the objects and index entries of one journal, run, chunk, value or wake-up. */
const OVERHEAD_BYTES = 256

export const sizeOfEntry = (scope: StoreScope, id: string) => OVERHEAD_BYTES + 2 * scopeName(scope, id).length
export const sizeOfChunk = (bytes: Uint8Array) => (bytes.length > 0 ? OVERHEAD_BYTES + bytes.length : 0)

/** To make room, what is `spare` is dropped first and what is `useful` next. What is `needed` stays. */
export type Worth = 'spare' | 'useful' | 'needed'

export interface Resident {
  size: number
  expiresAt: number
  worth(): Worth
  /** Removes it from the store's indexes. */
  forget(): void
}

export class MemoryBudget {
  /** The one that was written longest ago comes first. */
  readonly #residents = new Set<Resident>()
  readonly #maxBytes: number
  readonly #sweepIntervalMs: number
  #used = 0
  #nextSweepAt = 0

  constructor(maxBytes: number, sweepIntervalMs: number) {
    this.#maxBytes = maxBytes
    this.#sweepIntervalMs = sweepIntervalMs
  }

  /** Admits `resident`, or changes its size, and leaves `headroom` free. Throws, with nothing dropped, when there is no room. */
  resize(resident: Resident, size: number, headroom = 0): void {
    if (Date.now() >= this.#nextSweepAt) this.#sweep(resident)
    const growth = size - resident.size
    for (const victim of this.#chooseVictims(growth + headroom, resident)) this.drop(victim)
    this.#used += growth
    resident.size = size
    this.#residents.delete(resident)
    this.#residents.add(resident)
  }

  drop(resident: Resident): void {
    if (!this.#residents.delete(resident)) return
    this.#used -= resident.size
    resident.forget()
  }

  /** False, having dropped it, once it has expired. */
  isAlive(resident: Resident): boolean {
    if (resident.expiresAt > Date.now()) return true
    this.drop(resident)
    return false
  }

  #sweep(kept: Resident): void {
    this.#nextSweepAt = Date.now() + this.#sweepIntervalMs
    for (const resident of this.#residents) if (resident !== kept) this.isAlive(resident)
  }

  #chooseVictims(growth: number, kept: Resident): Resident[] {
    const victims = []
    let excess = this.#used + growth - this.#maxBytes
    for (const worth of ['spare', 'useful']) {
      for (const resident of this.#residents) {
        if (excess <= 0) return victims
        const itsWorth = resident.expiresAt > Date.now() ? resident.worth() : 'spare'
        if (resident === kept || itsWorth !== worth) continue
        victims.push(resident)
        excess -= resident.size
      }
    }
    if (excess <= 0) return victims
    throw new Error(
      `MemoryStore: no room for ${growth} more bytes within maxBytes (${this.#maxBytes}), even without the ` +
        'runs that have ended. Raise maxBytes, delete paused runs, or use SqliteStore.',
    )
  }
}

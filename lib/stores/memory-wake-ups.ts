// The wake-ups of a MemoryStore.
import type { MemoryBudget, Resident } from './memory-budget.js'
import { sizeOfEntry } from './memory-budget.js'
import { scopeName } from './records.js'
import { SortedLists, type Place } from './sorted-list.js'
import type { StoreScope, WakeUp } from './store.js'
import type { Claim, FollowUp, WakeUpQueue } from './wake-up-listeners.js'

/** Its `time` is when it is next due. A claim cannot outlive its host here, so one that is claimed is in no list. */
interface MemoryWakeUp extends Resident, Place {
  scope: StoreScope
  key: string
  atMs: number
  payload: string | undefined
  attempts: number
}

const sizeOf = (scope: StoreScope, { key, payload }: WakeUp) =>
  sizeOfEntry(scope, key) + 2 * (JSON.stringify(payload)?.length ?? 0)

export const sizeOfWakeUps = (scope: StoreScope, wakeUps: WakeUp[]) =>
  wakeUps.reduce((sum, wakeUp) => sum + sizeOf(scope, wakeUp), 0)

export class MemoryWakeUps implements WakeUpQueue {
  readonly pollMs = 50
  readonly #byScope = new Map<string, Map<string, MemoryWakeUp>>()
  readonly #dueByTool = new SortedLists<MemoryWakeUp>()
  #added = 0

  constructor(private readonly budget: MemoryBudget) {}

  add({ tool, conversation }: StoreScope, wakeUp: WakeUp): void {
    const scope = { tool, conversation }
    const [name, { key, atMs }] = [scopeName(scope), wakeUp]
    const entry: MemoryWakeUp = {
      ...{ scope, key, atMs, payload: JSON.stringify(wakeUp.payload), attempts: 0 },
      ...{ time: atMs, ordinal: ++this.#added, size: 0, expiresAt: Infinity },
      worth: () => 'needed',
      forget: () => {
        const entries = this.#byScope.get(name)!
        entries.delete(key)
        if (entries.size === 0) this.#byScope.delete(name)
        this.#dueByTool.delete(tool, entry)
      },
    }
    this.budget.resize(entry, sizeOf(scope, wakeUp))
    this.remove(scope, key)
    this.#byScope.set(name, (this.#byScope.get(name) ?? new Map<string, MemoryWakeUp>()).set(key, entry))
    this.#dueByTool.add(tool, entry)
  }

  remove(scope: StoreScope, key: string): boolean {
    const entry = this.#byScope.get(scopeName(scope))?.get(key)
    if (entry) this.budget.drop(entry)
    return entry !== undefined
  }

  erase(scope: StoreScope): void {
    for (const entry of this.#byScope.get(scopeName(scope))?.values() ?? []) this.budget.drop(entry)
  }

  async claim(tool: string, count: number): Promise<Claim[]> {
    const claims: Claim[] = []
    while (claims.length < count) {
      const entry = this.#dueByTool.get(tool)?.first
      if (!entry || entry.time > Date.now()) break
      this.#dueByTool.delete(tool, entry)
      const { scope, key, atMs, payload } = entry
      claims.push({
        token: String(entry.ordinal),
        wakeUp: {
          scope: { ...scope },
          key,
          atMs,
          payload: payload && JSON.parse(payload),
          attempt: ++entry.attempts,
        },
      })
    }
    return claims
  }

  async renew(): Promise<void> {}

  async settle({ wakeUp: { scope, key }, token }: Claim, followUp: FollowUp): Promise<void> {
    const entry = this.#byScope.get(scopeName(scope))?.get(key)
    if (!entry || String(entry.ordinal) !== token) return
    if (!followUp) return this.budget.drop(entry)
    if ('atMs' in followUp) Object.assign(entry, { atMs: followUp.atMs, time: followUp.atMs, attempts: 0 })
    else entry.time = Date.now() + followUp.retryInMs
    this.#dueByTool.add(scope.tool, entry)
  }
}

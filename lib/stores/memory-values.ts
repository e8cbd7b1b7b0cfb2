// The saved values of a MemoryStore.
import { sizeOfEntry, type MemoryBudget, type Resident } from './memory-budget.js'
import { scopeName, sortByKey, valueWeight } from './records.js'
import type { SaveOptions, StoreScope } from './store.js'

interface Value extends Resident {
  bytes: Uint8Array
  weight: number
}

export class MemoryValues {
  readonly #byScope = new Map<string, Map<string, Value>>()

  constructor(
    private readonly budget: MemoryBudget,
    private readonly keepMs: number,
  ) {}

  save(scope: StoreScope, key: string, bytes: Uint8Array, maxBytes: number, { keep }: SaveOptions): boolean {
    const weight = valueWeight(key, bytes)
    const values = this.#valuesOf(scope)
    let total = weight
    for (const [otherKey, other] of values) if (otherKey !== key) total += other.weight
    if (total > maxBytes) return false

    const name = scopeName(scope)
    const value: Value = values.get(key) ?? {
      ...{ bytes, weight, size: 0, expiresAt: 0 },
      worth: () => (value.expiresAt === Infinity ? 'needed' : 'spare'),
      forget: () => {
        values.delete(key)
        if (values.size === 0) this.#byScope.delete(name)
      },
    }
    this.budget.resize(value, sizeOfEntry(scope, key) + bytes.length)
    const expiresAt = keep ? Infinity : Date.now() + this.keepMs
    values.set(key, Object.assign(value, { bytes: new Uint8Array(bytes), weight, expiresAt }))
    this.#byScope.set(name, values)
    return true
  }

  load(scope: StoreScope, key: string): Uint8Array | undefined {
    return this.#find(scope, key)?.bytes.slice()
  }

  list(scope: StoreScope): { key: string; bytes: number }[] {
    return sortByKey([...this.#valuesOf(scope)].map(([key, value]) => ({ key, bytes: value.bytes.length })))
  }

  delete(scope: StoreScope, key: string): boolean {
    const value = this.#find(scope, key)
    if (value) this.budget.drop(value)
    return value !== undefined
  }

  erase(scope: StoreScope): void {
    for (const value of this.#valuesOf(scope).values()) this.budget.drop(value)
  }

  #find(scope: StoreScope, key: string): Value | undefined {
    const value = this.#byScope.get(scopeName(scope))?.get(key)
    return value && this.budget.isAlive(value) ? value : undefined
  }

  #valuesOf(scope: StoreScope): Map<string, Value> {
    const values = this.#byScope.get(scopeName(scope)) ?? new Map<string, Value>()
    for (const value of values.values()) this.budget.isAlive(value)
    return values
  }
}

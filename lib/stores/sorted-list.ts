// An array that is kept in order, for the indexes of a MemoryStore.

/** `time` orders it, and `ordinal` breaks ties. Neither may change while it is in a list. */
export interface Place {
  time: number
  ordinal: number
}

class SortedList<Item extends Place> {
  readonly #items: Item[] = []

  get size(): number {
    return this.#items.length
  }

  get first(): Item | undefined {
    return this.#items[0]
  }

  add(item: Item): void {
    this.#items.splice(this.#countBefore(item), 0, item)
  }

  delete(item: Item): void {
    const index = this.#countBefore(item)
    if (this.#items[index] === item) this.#items.splice(index, 1)
  }

  /** From the last one before `place`, or the very last, to the first. The list may change on the way. */
  *backwards(place?: Place): Generator<Item> {
    for (;;) {
      const item = this.#items[(place ? this.#countBefore(place) : this.size) - 1]
      if (!item) return
      place = item
      yield item
    }
  }

  #countBefore({ time, ordinal }: Place): number {
    let [low, high] = [0, this.size]
    while (low < high) {
      const middle = (low + high) >>> 1
      const item = this.#items[middle]!
      if ((item.time - time || item.ordinal - ordinal) < 0) low = middle + 1
      else high = middle
    }
    return low
  }
}

/** Sorted lists by name, of which only those with items take memory. */
export class SortedLists<Item extends Place> {
  readonly #lists = new Map<string, SortedList<Item>>()

  get(name: string): SortedList<Item> | undefined {
    return this.#lists.get(name)
  }

  add(name: string, item: Item): void {
    const list = this.#lists.get(name) ?? new SortedList()
    this.#lists.set(name, list)
    list.add(item)
  }

  delete(name: string, item: Item): void {
    const list = this.#lists.get(name)
    list?.delete(item)
    if (list?.size === 0) this.#lists.delete(name)
  }
}

/** A binary heap whose top is the item that `compare` puts first. */
export class Heap<Item> {
  readonly #items: Item[] = []
  readonly #compare: (a: Item, b: Item) => number

  constructor(compare: (a: Item, b: Item) => number) {
    this.#compare = compare
  }

  peek(): Item | undefined {
    return this.#items[0]
  }

  push(item: Item): void {
    const items = this.#items
    let index = items.length
    while (index > 0) {
      const parent = (index - 1) >> 1
      if (this.#compare(items[parent] as Item, item) <= 0) break
      items[index] = items[parent] as Item
      index = parent
    }
    items[index] = item
  }

  pop(): void {
    const items = this.#items
    const last = items.pop() as Item
    if (items.length === 0) return
    let index = 0
    for (let child = 1; child < items.length; child = 2 * index + 1) {
      if (child + 1 < items.length && this.#compare(items[child + 1] as Item, items[child] as Item) < 0)
        child++
      if (this.#compare(last, items[child] as Item) <= 0) break
      items[index] = items[child] as Item
      index = child
    }
    items[index] = last
  }
}

// Rejected promises that have no handler so far, oldest first.

export interface Rejections {
  add(promise: unknown, reason: unknown): void
  remove(promise: unknown): void
  first(): { reason: unknown } | undefined
}

const { apply } = Reflect
const { set, delete: remove, forEach } = Map.prototype

export function createRejections(): Rejections {
  const reasons = new Map<unknown, unknown>()
  let count = 0
  return {
    add(promise, reason) {
      apply(set, reasons, [promise, reason])
      count++
    },
    remove(promise) {
      if (apply(remove, reasons, [promise])) count--
    },
    first() {
      let first: { reason: unknown } | undefined
      if (count !== 0) apply(forEach, reasons, [(reason: unknown) => (first ??= { reason })])
      return first
    },
  }
}

// Shares the host's thread. A program can start searches at will, and they must not stall other work.

const SLICE_MS = 4

/** A browser has no `setImmediate`. */
const later: (callback: () => void) => unknown = globalThis.setImmediate ?? globalThis.setTimeout

// One budget for all searches, or many at once would add up to a stall.
let sliceEnd = 0
let nextSlice: Promise<void> | undefined

function startSlice(): void {
  nextSlice = undefined
  sliceEnd = performance.now() + SLICE_MS
}

/** Like `map`, but lets the event loop turn whenever the current slice is used up. Each step must be short. */
export async function mapInSlices<T, R>(
  items: Iterable<T>,
  step: (item: T, index: number) => R,
): Promise<R[]> {
  const results: R[] = []
  for (const item of items) {
    while (performance.now() >= sliceEnd) await (nextSlice ??= new Promise<void>(later).then(startSlice))
    results.push(step(item, results.length))
  }
  return results
}

export async function inSlice<T>(step: () => T): Promise<T> {
  const [result] = await mapInSlices([step], (run) => run())
  return result as T
}

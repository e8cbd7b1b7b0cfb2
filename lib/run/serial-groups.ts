// Makes a serial tool's calls take turns across all runs and code modes. Within a run the core's lanes do.

/** Those who wait, by lock. A lock that nobody holds has no entry. */
const queues = new Map<string | object, (() => void)[]>()

/** Gives a promise only when there is a wait. The caller must then `passTurn`, once. */
export function takeTurn(lock: string | object): Promise<void> | undefined {
  const queue = queues.get(lock)
  if (queue) return new Promise((resolve) => queue.push(resolve))
  queues.set(lock, [])
  return undefined
}

export function passTurn(lock: string | object): void {
  const next = queues.get(lock)?.shift()
  if (next) next()
  else queues.delete(lock)
}

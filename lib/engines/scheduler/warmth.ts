// An application that makes a transport for each request, and closes none, would gather warm engines without end.

export interface WarmPool {
  /** Ends the engines that have no run, and keeps none from now on. */
  coolDown(): void
}

const MAX_WARM_POOLS = 16

/** The most recently used is last. */
const warmPools = new Set<WarmPool>()

export const hasWarmthToSpare = (): boolean => warmPools.size < MAX_WARM_POOLS

export const isWarm = (pool: WarmPool): boolean => warmPools.has(pool)

/** The pool is in use. The one that has not been for longest may be cooled down. */
export function keepWarm(pool: WarmPool): void {
  warmPools.delete(pool)
  warmPools.add(pool)
  if (warmPools.size <= MAX_WARM_POOLS) return
  const [oldest] = warmPools
  letCool(oldest!)
}

export function letCool(pool: WarmPool): void {
  warmPools.delete(pool)
  pool.coolDown()
}

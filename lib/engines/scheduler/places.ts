// Which runs have an engine, and whether there is a place for one more.
import type { Run } from '../../run/run.js'
import type { Party, Ticket } from './queue.js'

/** Nested runs take no place, so this keeps one program from starting a run for every call. */
const MAX_NESTED_RUNS = 8
const STALL_TICKS = 2
/** How many runs may decline to give up their engine, before the rest are left for the next try. */
const MAX_DECLINED = 64

function count<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const sum = (counts.get(key) ?? 0) + change
  if (sum === 0) counts.delete(key)
  else counts.set(key, sum)
}

export class Places {
  /** With the nested runs. Oldest first. */
  readonly tickets = new Set<Ticket>()
  private readonly byParty = new Map<Party, number>()
  private readonly byOuter = new Map<Run, number>()
  private taken = 0
  private limit: number
  private stalledTicks = 0
  /** Where `reclaim` left off. */
  private unasked: Iterator<Ticket, undefined> | undefined

  /** Up to `mostWhenStalled`, a place is added whenever none has come free for a while. */
  constructor(
    private readonly most: number,
    private readonly mostWhenStalled = most,
  ) {
    this.limit = most
  }

  get free(): number {
    return this.limit - this.taken
  }

  readonly heldBy = (party: Party): number => this.byParty.get(party) ?? 0

  mayNest(outer: Run): boolean {
    return (this.byOuter.get(outer) ?? 0) < MAX_NESTED_RUNS
  }

  add(ticket: Ticket): void {
    this.tickets.add(ticket)
    this.count(ticket, 1)
  }

  remove(ticket: Ticket): void {
    this.tickets.delete(ticket)
    this.count(ticket, -1)
    this.stalledTicks = 0
  }

  /** Asks runs that merely wait to go dormant, until `wanted` have. */
  reclaim(wanted: number): void {
    let [freed, declined] = [0, 0]
    while (freed < wanted && declined < MAX_DECLINED) {
      const ticket = (this.unasked ??= this.tickets.values()).next().value
      if (!ticket) this.unasked = undefined
      if (!ticket) break
      if (ticket.run.yieldEngine()) freed++
      else declined++
    }
  }

  tick(areWanted: boolean): void {
    if (!areWanted) [this.limit, this.unasked] = [this.most, undefined]
    if (!areWanted || this.free > 0) this.stalledTicks = 0
    if (++this.stalledTicks > STALL_TICKS)
      this.limit = Math.max(this.most, Math.min(this.taken + 1, this.mostWhenStalled))
  }

  private count({ outer, party }: Ticket, change: number): void {
    if (outer) return count(this.byOuter, outer, change)
    count(this.byParty, party, change)
    this.taken += change
  }
}

// Fair shares of the processor. The system shares it out by thread, so a conversation with sixteen loops would get
// sixteen times as much as its neighbour. While several parties are about, each therefore has a share of the cores:
// it may start only so many runs at a time, and its runs that compute for long take turns on them.
// A party that is alone has the whole machine.
import { nodeBuiltin } from '../../base/node-builtin.js'
import { TICK_MS } from './engine.js'
import type { Party, Ticket } from './queue.js'

/** How long a party counts as about after its last start, so that its next run finds a core free. */
const PRESENCE_MS = 5_000
/** A hold lapses by itself, so that a host whose loop is blocked stalls no program. */
const HOLD_MS = 3 * TICK_MS
/** A short run needs a second core too, for the isolate of the next. A party that is over its share lends it its own. */
export const LOAN_MS = 4
/** So that it keeps most of its share. */
const MS_BETWEEN_LOANS = 10

declare const navigator: { hardwareConcurrency?: number } | undefined

export function coreCount(): number {
  if (nodeBuiltin) return nodeBuiltin('node:os').availableParallelism()
  return (typeof navigator === 'undefined' ? undefined : navigator.hardwareConcurrency) ?? 1
}

export class Cores {
  /** More guests that want a core would only make all of them late. Runs that wait for a tool do not count. */
  private readonly maxAwake: number
  /** One core is left for the host, and for whoever comes next. */
  private readonly shared: number
  /** For each party that has runs awake: how many of them are likely to end or wait in a moment. */
  private readonly briefRuns = new Map<Party, number>()
  private awake = 0
  private awakeAtLastTick = new Set<Ticket>()
  /** Awake at the last two ticks. The one that has waited longest for a turn comes first. */
  private readonly computing = new Set<Ticket>()
  private held = new Set<Ticket>()
  private lastParty: Party
  private contendedUntilMs = 0
  private lastStartMs = -Infinity
  private lastLoanMs = -Infinity

  constructor(count: number) {
    this.shared = count - 1
    this.maxAwake = Math.max(16, 4 * count)
  }

  /** Whether no party at all may start a run. */
  get isFull(): boolean {
    return this.briefRuns.size >= this.maxAwake
  }

  /** Whether a refusal is likely to be over in a moment, with no frame to say so. */
  get hasBriefRuns(): boolean {
    return this.awake > this.computing.size
  }

  get isContended(): boolean {
    return this.briefRuns.size > 1 || performance.now() < this.contendedUntilMs
  }

  /** Whether, with so many runs in engines, it takes a `survey` to know who may start. */
  areScarce(runs: number): boolean {
    return runs >= this.maxAwake || this.isContended
  }

  survey(awake: readonly Ticket[]): void {
    this.briefRuns.clear()
    this.awake = 0
    for (const ticket of awake) this.add(ticket)
  }

  /** By the last survey, and the starts since. A party with nothing awake never waits for another's flood. */
  admits(party: Party): boolean {
    const brief = this.briefRuns.get(party)
    if (brief === undefined) return !this.isFull
    const share = this.isContended ? Math.max(1, this.shared / this.briefRuns.size) : Infinity
    return this.awake < this.maxAwake && brief < share
  }

  noteStart(ticket: Ticket): void {
    const nowMs = performance.now()
    const wasContended = nowMs < this.contendedUntilMs
    if (ticket.party !== this.lastParty)
      this.contendedUntilMs = (this.awake > 0 ? nowMs : this.lastStartMs) + PRESENCE_MS
    this.lastParty = ticket.party
    this.lastStartMs = nowMs
    this.add(ticket)
    if (!wasContended && this.computing.size > 0) this.deal()
    if (this.held.size > 0 && nowMs >= this.lastLoanMs + MS_BETWEEN_LOANS) this.lendTo(ticket.party, nowMs)
  }

  forget(ticket: Ticket): void {
    this.awakeAtLastTick.delete(ticket)
    this.computing.delete(ticket)
    this.held.delete(ticket)
  }

  tick(awake: readonly Ticket[]): void {
    const awakeNow = new Set(awake)
    for (const ticket of this.computing) if (!awakeNow.has(ticket)) this.computing.delete(ticket)
    for (const ticket of awake) if (this.awakeAtLastTick.has(ticket)) this.computing.add(ticket)
    this.awakeAtLastTick = awakeNow
    this.survey(awake)
    // The party of the last start is about too, though its runs are so short that no tick sees them.
    const isPresent = performance.now() < this.lastStartMs + PRESENCE_MS
    if (isPresent && awake.some(({ party }) => party !== this.lastParty))
      this.contendedUntilMs = this.lastStartMs + PRESENCE_MS
    this.deal()
  }

  private add(ticket: Ticket): void {
    const brief = this.briefRuns.get(ticket.party) ?? 0
    this.briefRuns.set(ticket.party, this.computing.has(ticket) ? brief : brief + 1)
    this.awake++
  }

  private lendTo(party: Party, nowMs: number): void {
    const overShare = new Set([...this.held].map((ticket) => ticket.party))
    if (overShare.has(party)) return
    this.lastLoanMs = nowMs
    for (const ticket of this.computing)
      if (overShare.has(ticket.party) && !this.held.has(ticket)) ticket.engine?.hold?.(ticket.run, LOAN_MS)
  }

  /** Chooses the computing runs that may go on until the next tick, and holds the others. */
  private deal(): void {
    const rounds: Ticket[][] = []
    const counts = new Map<Party, number>()
    for (const ticket of this.isContended ? this.computing : []) {
      const round = counts.get(ticket.party) ?? 0
      counts.set(ticket.party, round + 1)
      ;(rounds[round] ??= []).push(ticket)
    }
    // Each party gets a core, and those that are left go round. Who has had one waits longest for the next.
    const order = rounds.flat()
    const held = new Set(order.splice(Math.max(this.shared, counts.size)))
    for (const ticket of order) if (this.computing.delete(ticket)) this.computing.add(ticket)
    for (const ticket of held) ticket.engine?.hold?.(ticket.run, HOLD_MS)
    for (const ticket of this.held) if (!held.has(ticket)) ticket.engine?.hold?.(ticket.run, 0)
    this.held = held
  }
}

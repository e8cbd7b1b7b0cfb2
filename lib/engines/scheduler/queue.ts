// The order in which waiting runs get an engine: new ones, those that wake, and those whose engine has died.
// Parties take turns, so that a thousand runs of one conversation delay another's by one.
import type { Run } from '../../run/run.js'
import type { Demand, Engine } from './engine.js'

/** A conversation, or whatever else stands for one caller. */
export type Party = Run['request']['party']

/** The scheduler's account of a run, from its arrival to its end. With neither `line` nor `engine` it is dormant. */
export interface Ticket extends Demand {
  isSuspect: boolean
  readonly party: Party
  /** The run whose tool has started this one. */
  readonly outer: Run | undefined
  line: Line | undefined
  engine: Engine | undefined
  /** Only for a run that has not started: the timer that sheds it. */
  patience: ReturnType<typeof setTimeout> | undefined
}

/** Who may not go now, whatever their turn. */
export interface Barred {
  party(party: Party): boolean
  ticket(ticket: Ticket): boolean
}

function removeFrom<Item>(items: Item[], item: Item): void {
  if (items.at(-1) === item) items.pop()
  else if (items[0] === item) items.shift()
  else items.splice(items.indexOf(item), 1)
}

export class Line {
  size = 0
  /** The last to arrive is served first, among parties and within each. */
  isReversed = false
  private readonly turns: Party[] = []
  private readonly tickets = new Map<Party, Ticket[]>()

  add(ticket: Ticket): void {
    const { party } = ticket
    if (!this.tickets.has(party)) {
      this.tickets.set(party, [])
      this.turns.push(party)
    }
    this.tickets.get(party)!.push(ticket)
    ticket.line = this
    this.size++
  }

  sizeOf(party: Party): number {
    return this.tickets.get(party)?.length ?? 0
  }

  next(barred: Barred): Ticket | undefined {
    const find = this.isReversed ? 'findLast' : 'find'
    let found: Ticket | undefined
    this.turns[find](
      (party) =>
        !barred.party(party) && (found = this.tickets.get(party)![find]((ticket) => !barred.ticket(ticket))),
    )
    return found
  }

  /** If it `wasServed`, its party's next turn comes after all others. */
  remove(ticket: Ticket, wasServed: boolean): void {
    const { party } = ticket
    const tickets = this.tickets.get(party)!
    removeFrom(tickets, ticket)
    ticket.line = undefined
    if (--this.size === 0) this.isReversed = false
    if (tickets.length === 0 || wasServed) removeFrom(this.turns, party)
    if (tickets.length === 0) this.tickets.delete(party)
    else if (wasServed) this.turns[this.isReversed ? 'unshift' : 'push'](party)
  }
}

export class Queue {
  /** Runs that a tool of another run has started. They need no place, as that run may hold the last. */
  readonly nested = new Line()
  /** Runs that have had an engine before. */
  readonly started = new Line()
  readonly fresh = new Line()

  get size(): number {
    return this.nested.size + this.started.size + this.fresh.size
  }

  add(ticket: Ticket): void {
    const line = ticket.outer ? this.nested : ticket.run.hasStarted ? this.started : this.fresh
    line.add(ticket)
  }

  /** Of those that need a place. Work under way goes first, unless its party has more places than the other's. */
  next(barred: Barred, placesOf: (party: Party) => number): Ticket | undefined {
    const [started, fresh] = [this.started.next(barred), this.fresh.next(barred)]
    if (!started || !fresh) return started ?? fresh
    return placesOf(started.party) > placesOf(fresh.party) ? fresh : started
  }
}

// Limits that hold across hosts. Each limit is a line of tickets, and the first `slots` of them hold its slots. So
// hosts are served in the order in which they asked, and a rate holds in every window of time, not only in fixed ones.
// A host renews its tickets, and a dead host's lapse. One that has lapsed never comes back, so a place only improves.
import { newId } from '../base/ids.js'
import { RENEWALS_PER_LEASE } from './options.js'
import { digest, SWEEP_BATCH } from './sql-schema.js'
import { commaList, sql, type Sql, type SqlDatabase } from './sql.js'
import type { SharedLimit, SharedLimits } from './store.js'

/** Tickets in one statement. */
const BATCH = 64
/** A line is looked at again after this share of the time since it last moved, within these bounds. */
const POLL = { share: 0.05, leastMs: 10, mostMs: 500 }

type Serve = <T>(request: () => Promise<T>) => Promise<T>

interface Ticket {
  token: string
  state: 'new' | 'waiting' | 'holding'
  onWait?: () => void
  admit(): void
  refuse(error: unknown): void
}

/** What this host has in the line of one limit. */
class Line {
  /** In the order of the line. */
  private readonly tickets = new Set<Ticket>()
  private readonly id: Uint8Array
  private readonly renewal: NodeJS.Timeout
  private timer?: NodeJS.Timeout
  private isLooking = false
  private movedAt = 0

  constructor(
    private readonly limit: SharedLimit,
    private readonly database: SqlDatabase,
    private readonly leaseMs: number,
    private readonly serve: Serve,
    private readonly onEmpty: () => void,
  ) {
    this.id = digest(limit.name, String(limit.periodMs))
    this.renewal = setInterval(() => void this.renew(), leaseMs / RENEWALS_PER_LEASE).unref()
  }

  join(signal: AbortSignal, onWait: () => void): Promise<(wasUsed: boolean) => void> {
    return new Promise((resolve, reject) => {
      const onAbort = () => ticket.refuse(signal.reason)
      const ticket: Ticket = {
        token: newId(),
        state: 'new',
        onWait,
        admit: () => {
          signal.removeEventListener('abort', onAbort)
          ticket.state = 'holding'
          resolve((wasUsed) => this.leave(ticket, wasUsed))
        },
        refuse: (error) => {
          signal.removeEventListener('abort', onAbort)
          this.leave(ticket, false)
          reject(error)
        },
      }
      signal.addEventListener('abort', onAbort)
      this.tickets.add(ticket)
      this.movedAt = performance.now()
      this.lookSoon()
    })
  }

  private get keptUntil(): Sql {
    return sql`${this.database.dialect.now} + ${this.leaseMs + this.limit.periodMs}`
  }

  private get isLive(): Sql {
    return sql`kept_until > ${this.database.dialect.now}`
  }

  private having(...states: Ticket['state'][]): Ticket[] {
    return [...this.tickets].filter(({ state }) => states.includes(state))
  }

  private leave(ticket: Ticket, wasUsed: boolean): void {
    if (!this.tickets.delete(ticket)) return
    if (ticket.state !== 'new') this.giveBack(ticket, wasUsed)
    if (this.tickets.size > 0) return
    clearInterval(this.renewal)
    clearTimeout(this.timer)
    this.onEmpty()
  }

  /** If this fails, the ticket lapses. */
  private giveBack({ token }: Ticket, wasUsed: boolean): void {
    const { periodMs } = this.limit
    // Both clocks' readings are rounded, so the period gets a millisecond more.
    const statement =
      wasUsed && periodMs > 0
        ? sql`UPDATE codemode_tickets SET kept_until = ${this.database.dialect.now} + ${periodMs + 1}
            WHERE token = ${token} AND ${this.isLive} RETURNING token`
        : sql`DELETE FROM codemode_tickets WHERE token = ${token} RETURNING token`
    this.serve(() => this.database.write(statement)).then(
      () => this.lookSoon(),
      () => {},
    )
  }

  /** The calls that join in one turn of the event loop share a statement. */
  private lookSoon(): void {
    if (this.isLooking) return
    this.isLooking = true
    clearTimeout(this.timer)
    setImmediate(() => void this.look())
  }

  private async look(): Promise<void> {
    const joining = this.having('new').slice(0, BATCH)
    try {
      if (this.having('new', 'waiting').length > 0) await this.serve(() => this.enterAndCheck(joining))
    } catch (error) {
      for (const ticket of this.having('new', 'waiting')) ticket.refuse(error)
    }
    this.isLooking = false
    if (this.having('new').length > 0) return this.lookSoon()
    if (this.having('waiting').length === 0) return
    const delayMs = (performance.now() - this.movedAt) * POLL.share
    this.timer = setTimeout(
      () => this.lookSoon(),
      Math.min(Math.max(delayMs, POLL.leastMs), POLL.mostMs),
    ).unref()
  }

  private async enterAndCheck(joining: Ticket[]): Promise<void> {
    const { database, id, isLive } = this
    const first = [...this.having('waiting'), ...joining].slice(0, BATCH)
    if (first.length === 0) return
    const check = sql`SELECT token, CASE WHEN ordinal > (
        SELECT ordinal FROM codemode_tickets WHERE line = ${id} AND ${isLive}
        ORDER BY ordinal LIMIT 1 OFFSET ${this.limit.slots - 1}) THEN 'waiting' ELSE 'holding' END AS state
      FROM codemode_tickets WHERE token IN (${tokensOf(first)}) AND ${isLive}`
    const rows = joining.length === 0 ? await database.read(check) : await this.enter(joining, check)
    const states = new Map(rows.map((row) => [row.token, row.state]))
    for (const ticket of first) {
      if (!this.tickets.has(ticket)) continue
      if (states.get(ticket.token) === 'holding') {
        this.movedAt = performance.now()
        ticket.admit()
      } else if (!states.has(ticket.token)) {
        // This host has stood still for longer than a lease, and goes to the back.
        Object.assign(ticket, { state: 'new', token: newId() })
      }
    }
    for (const ticket of joining) {
      if (this.tickets.has(ticket) && ticket.state === 'waiting') ticket.onWait?.()
      ticket.onWait = undefined
    }
  }

  /** Alone, so that nobody sees a ticket before all those ahead of it can be seen. */
  private async enter(joining: Ticket[], check: Sql) {
    const rows = joining.map(({ token }) => sql`(${token}, ${this.id}, ${this.keptUntil})`)
    try {
      return await this.database.writeAlone(this.id, [
        sql`DELETE FROM codemode_tickets WHERE line = ${this.id} AND NOT ${this.isLive}`,
        sql`INSERT INTO codemode_tickets (token, line, kept_until) VALUES ${commaList(rows)}`,
        check,
      ])
    } finally {
      for (const ticket of joining) {
        ticket.state = 'waiting'
        if (!this.tickets.has(ticket)) this.giveBack(ticket, false)
      }
    }
  }

  /** A renewal that fails is made up for by the next. */
  private async renew(): Promise<void> {
    const tickets = this.having('waiting', 'holding')
    while (tickets.length > 0) {
      const batch = tickets.splice(0, BATCH).filter((ticket) => this.tickets.has(ticket))
      if (batch.length === 0) continue
      const renewal = sql`UPDATE codemode_tickets SET kept_until = ${this.keptUntil}
        WHERE token IN (${tokensOf(batch)}) AND ${this.isLive} RETURNING token`
      await this.serve(() => this.database.write(renewal)).catch(() => {})
    }
  }
}

const tokensOf = (tickets: Ticket[]) => commaList(tickets.map(({ token }) => token))

export class SqlTickets implements SharedLimits {
  private readonly lines = new Map<string, Line>()

  constructor(
    private readonly database: SqlDatabase,
    private readonly leaseMs: number,
    private readonly serve: Serve,
  ) {}

  async take(
    limit: SharedLimit,
    signal: AbortSignal,
    onWait: () => void,
  ): Promise<(wasUsed: boolean) => void> {
    signal.throwIfAborted()
    const key = JSON.stringify([limit.name, limit.periodMs, limit.slots])
    const line =
      this.lines.get(key) ??
      new Line(limit, this.database, this.leaseMs, this.serve, () => this.lines.delete(key))
    this.lines.set(key, line)
    return line.join(signal, onWait)
  }

  /** Removes some lapsed tickets. False when there were none. */
  sweep(): Promise<boolean> {
    const { now, skipLocked } = this.database.dialect
    return this.database.write(sql`DELETE FROM codemode_tickets WHERE ordinal IN (
      SELECT ordinal FROM codemode_tickets WHERE kept_until <= ${now} LIMIT ${SWEEP_BATCH} ${skipLocked}) RETURNING token`)
  }
}

// Lends out connections to PostgreSQL, with a bound on every wait, and outlasts the loss of any of them.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Row } from './sql.js'

interface ErrorSource {
  on(event: 'error', listener: (error: Error) => void): unknown
  off(event: 'error', listener: (error: Error) => void): unknown
}

export interface PostgresClient extends ErrorSource {
  /** It sends a query without waiting for the answer to the last. */
  readonly pipeline?: boolean
  query(query: { text: string; values?: unknown[] }): Promise<{ rows: Row[] }>
  release(destroy?: boolean): void
}

/** What is used of a `Pool` from `pg`. */
export type PostgresPool = ErrorSource & {
  readonly totalCount: number
  connect(): Promise<PostgresClient>
  end(): Promise<void>
  on(event: 'connect', listener: (client: object) => void): unknown
  off(event: 'connect', listener: (client: object) => void): unknown
}

/** A connection for the length of one request. */
export interface Loan {
  readonly isPipelined: boolean
  /** How long the server may take. It gives up a little before this host does, and so leaves nothing running. */
  readonly serverTimeoutMs: number
  send(text: string, values?: unknown[]): Promise<{ rows: Row[] }>
}

/** For this long after it is first missed, a server that was there is taken to be restarting. */
const RESTART_PATIENCE_MS = 2000
const RECONNECT_DELAY_MS = 50
/** A connection that has rested for longer is tried out first: a proxy or firewall may have forgotten it. */
const TRUSTED_IDLE_MS = 100
/** Shares of a request's time. */
const PROBE_SHARE = 0.2
const SERVER_MARGIN_SHARE = 0.1
const QUERY_CANCELED = '57014'

/** An 'error' event with no listener would end the process. The request that it concerns is rejected as well. */
const ignore = () => {}

export class NoAnswerError extends Error {
  constructor(timeoutMs: number) {
    super(`the database did not answer within ${timeoutMs} ms`)
  }
}

/** The server has refused a statement, and the connection is as good as before. */
export const isRefusal = (error: unknown) =>
  error instanceof Error && 'severity' in error && error.severity !== 'FATAL' && error.severity !== 'PANIC'

class Deadline {
  private readonly at: number

  constructor(readonly timeoutMs: number) {
    this.at = performance.now() + timeoutMs
  }

  get leftMs(): number {
    return Math.max(0, Math.ceil(this.at - performance.now()))
  }

  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new NoAnswerError(this.timeoutMs)), this.leftMs)
      void work.then(resolve, reject).finally(() => clearTimeout(timer))
    })
  }

  send(client: PostgresClient, text: string, values?: unknown[]): Promise<{ rows: Row[] }> {
    // A pipelined client closes only once its queries are answered, or have run into a timeout of their own.
    const query = {
      text,
      values,
      ...(client.pipeline && { query_timeout: this.leftMs + RECONNECT_DELAY_MS }),
    }
    return this.race(client.query(query))
  }
}

async function openPool(connectionString: string, timeoutMs: number): Promise<PostgresPool> {
  const { default: pg } = await import('pg').catch((cause) => {
    throw new Error(`cannot load the "pg" package: run "npm install pg". ${String(cause)}`, { cause })
  })
  return new pg.Pool({
    connectionString,
    fallback_application_name: 'codemode-isolate',
    connectionTimeoutMillis: timeoutMs,
    allowExitOnIdle: true,
    keepAlive: true,
    pipeline: true,
  })
}

export class PostgresConnections {
  private ownPool?: Promise<PostgresPool>
  /** Infinity while the server answers, and -Infinity until it first has. */
  private missedSince = -Infinity
  private readonly answeredAt = new WeakMap<object, number>()
  /** When a connection was last found dead. Those that have rested since then have most likely died with it. */
  private lostAt = -Infinity
  private readonly noteAnswer = (client: object) => void this.answeredAt.set(client, performance.now())

  constructor(
    private readonly source: string | PostgresPool,
    readonly timeoutMs: number,
  ) {
    if (typeof source !== 'string') this.watch(source)
  }

  /** If `work` fails, its transaction is rolled back or its connection closed, so that nobody inherits it. */
  async use<T>(work: (loan: Loan) => Promise<T>, timeoutMs = this.timeoutMs): Promise<T> {
    const deadline = new Deadline(timeoutMs)
    const client = await this.borrowLive(deadline)
    const serverTimeoutMs = Math.floor(deadline.leftMs - timeoutMs * SERVER_MARGIN_SHARE)
    const send = (text: string, values?: unknown[]) => deadline.send(client, text, values)
    let isSound = true
    try {
      if (serverTimeoutMs < 1) throw new NoAnswerError(timeoutMs)
      return await work({ isPipelined: client.pipeline === true, serverTimeoutMs, send })
    } catch (error) {
      // The server gives up on a statement by cancelling it, and on an idle transaction by hanging up.
      const hasGivenUp = isRefusal(error)
        ? (error as { code?: string }).code === QUERY_CANCELED
        : deadline.leftMs <= timeoutMs * SERVER_MARGIN_SHARE + 1
      if (serverTimeoutMs >= 1) isSound = isRefusal(error) && (await succeeds(send('ROLLBACK')))
      throw hasGivenUp ? new NoAnswerError(timeoutMs) : error
    } finally {
      this.giveBack(client, isSound)
    }
  }

  /** A pool that was given belongs to the caller, and stays open. */
  async close(): Promise<void> {
    if (typeof this.source !== 'string') {
      this.source.off('error', ignore)
      this.source.off('connect', this.noteAnswer)
    }
    await this.ownPool?.then((pool) => pool.end(), ignore)
  }

  private watch(pool: PostgresPool): PostgresPool {
    pool.on('error', ignore)
    pool.on('connect', this.noteAnswer)
    return pool
  }

  /** A statement that was sent may have taken effect and is never sent again, so the time to doubt is before. */
  private async borrowLive(deadline: Deadline): Promise<PostgresClient> {
    for (;;) {
      const client = await this.borrow(deadline)
      const answeredAt = this.answeredAt.get(client) ?? -Infinity
      if (answeredAt >= this.lostAt) {
        if (performance.now() - answeredAt < TRUSTED_IDLE_MS) return client
        const probe = new Deadline(Math.min(deadline.leftMs, deadline.timeoutMs * PROBE_SHARE))
        if (await succeeds(probe.send(client, 'SELECT 1'))) return client
        this.lostAt = performance.now()
      }
      client.release(true)
    }
  }

  private async borrow(deadline: Deadline): Promise<PostgresClient> {
    const connecting = this.connect(deadline)
    try {
      const client = await deadline.race(connecting)
      client.on('error', ignore)
      return client
    } catch (error) {
      connecting.then((tooLate) => tooLate.release(), ignore)
      throw error
    }
  }

  private giveBack(client: PostgresClient, isSound: boolean): void {
    if (isSound) {
      client.off('error', ignore)
      this.noteAnswer(client)
    } else this.lostAt = performance.now()
    client.release(!isSound)
  }

  private async connect(deadline: Deadline): Promise<PostgresClient> {
    const { source } = this
    const pool =
      typeof source === 'string'
        ? await (this.ownPool ??= openPool(source, this.timeoutMs).then((opened) => this.watch(opened)))
        : source
    for (;;) {
      try {
        const client = await pool.connect()
        this.missedSince = Infinity
        return client
      } catch (error) {
        if (deadline.leftMs === 0) throw new NoAnswerError(deadline.timeoutMs)
        this.missedSince = Math.min(this.missedSince, performance.now())
        if (performance.now() - this.missedSince > RESTART_PATIENCE_MS) throw error
      }
      await sleep(RECONNECT_DELAY_MS)
    }
  }
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  )
}

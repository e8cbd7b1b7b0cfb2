// Lends out connections to PostgreSQL, with a bound on every wait, and outlasts the loss of any of them.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Row } from './sql.js'

interface ErrorSource {
  on(event: 'error', listener: (error: Error) => void): unknown
  off(event: 'error', listener: (error: Error) => void): unknown
}

export interface PostgresClient extends ErrorSource {
  query(text: string, values?: unknown[]): Promise<{ rows: Row[] }>
  release(destroy?: boolean): void
}

/** What is used of a `Pool` from `pg`. */
export interface PostgresPool extends ErrorSource {
  readonly totalCount: number
  connect(): Promise<PostgresClient>
  end(): Promise<void>
}

/** For this long after it is first missed, a server that was there is taken to be restarting. */
const RESTART_PATIENCE_MS = 2000
const RECONNECT_DELAY_MS = 50

/** An 'error' event with no listener would end the process. The request that it concerns is rejected as well. */
const ignore = () => {}

async function openPool(connectionString: string, timeoutMs: number): Promise<PostgresPool> {
  const { default: pg } = await import('pg').catch((cause) => {
    throw new Error(`cannot load the "pg" package: run "npm install pg". ${String(cause)}`, { cause })
  })
  const settings = { connectionTimeoutMillis: timeoutMs, allowExitOnIdle: true, keepAlive: true }
  return new pg.Pool({ connectionString, fallback_application_name: 'codemode-isolate', ...settings }).on(
    'error',
    ignore,
  )
}

export class PostgresConnections {
  private ownPool?: Promise<PostgresPool>
  /** Infinity while the server answers, and -Infinity until it first has. */
  private missedSince = -Infinity

  constructor(
    private readonly source: string | PostgresPool,
    private readonly timeoutMs: number,
  ) {
    if (typeof source !== 'string') source.on('error', ignore)
  }

  /** A connection on which `work` failed is closed, so that nobody inherits its transaction. */
  async use<T>(work: (client: PostgresClient) => Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined
    const late = new Promise<never>((_, reject) => {
      const giveUp = () => reject(new Error(`the database did not answer within ${this.timeoutMs} ms`))
      timer = setTimeout(giveUp, this.timeoutMs)
    })
    const connecting = this.connect()
    let client: PostgresClient | undefined
    let failed = true
    try {
      client = await Promise.race([connecting, late])
      client.on('error', ignore)
      const result = await Promise.race([work(client), late])
      failed = false
      return result
    } finally {
      clearTimeout(timer)
      if (!failed) client?.off('error', ignore)
      if (client) client.release(failed)
      else connecting.then((tooLate) => tooLate.release(), ignore)
    }
  }

  /** A pool that was given belongs to the caller, and stays open. */
  async close(): Promise<void> {
    if (typeof this.source !== 'string') this.source.off('error', ignore)
    await this.ownPool?.then((pool) => pool.end(), ignore)
  }

  /** Only connecting is tried again. A statement that was sent may have taken effect. */
  private async connect(): Promise<PostgresClient> {
    const { source } = this
    const pool =
      typeof source === 'string' ? await (this.ownPool ??= openPool(source, this.timeoutMs)) : source
    for (;;) {
      try {
        const client = await pool.connect()
        this.missedSince = Infinity
        return client
      } catch (error) {
        this.missedSince = Math.min(this.missedSince, performance.now())
        if (performance.now() - this.missedSince > RESTART_PATIENCE_MS) throw error
      }
      await sleep(RECONNECT_DELAY_MS)
    }
  }
}

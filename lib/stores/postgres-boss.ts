// Sets pg-boss up for a PostgresStore: on the store's own connections, and in a schema that nothing else uses.
import type { Clock, Db, PgBoss } from 'pg-boss'
import { runtimeRequire } from '../base/running-file.js'
import type { PostgresDatabase } from './postgres-database.js'
import { digest } from './sql-schema.js'
import { sql } from './sql.js'

/** The least that pg-boss allows. */
const MIN_HEARTBEAT_SECONDS = 10
/** The most that it allows a handler. */
const HANDLER_SECONDS = 24 * 60 * 60

/** pg-boss would otherwise keep the process alive. */
const BACKGROUND_CLOCK: Clock = {
  now: () => Date.now(),
  setTimeout: (action, ms) => setTimeout(action, ms).unref(),
  setInterval: (action, ms) => setInterval(action, ms).unref(),
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
  clearInterval: (timer) => clearInterval(timer as NodeJS.Timeout),
}

const shortDigest = (name: string) => Buffer.from(digest(name)).toString('hex', 0, 12)

/**
 * Hidden from bundlers, since an application without jobs does not install it. The version is checked here and not by
 * npm, which would refuse to install this package beside any other.
 */
export function loadPgBoss(): typeof PgBoss {
  try {
    const load = runtimeRequire()
    const { version } = load('pg-boss/package.json') as { version: string }
    const [major = 0, minor = 0] = version.split('.').map(Number)
    if (major !== 12 || minor < 40) throw new Error(`version ${version} is installed`)
    return (load('pg-boss') as typeof import('pg-boss')).PgBoss
  } catch (cause) {
    throw new Error(
      'jobs on PostgreSQL need "pg-boss" 12.40 or a later 12: run "npm install pg-boss@12". ' +
        String(cause).split('\n')[0],
      { cause },
    )
  }
}

export interface BossQueue {
  boss: PgBoss
  name: string
}

export class PostgresBoss {
  private started?: Promise<PgBoss>
  private readonly queues = new Map<string, Promise<BossQueue>>()
  private readonly heartbeatSeconds: number

  constructor(
    private readonly database: PostgresDatabase,
    leaseMs: number,
  ) {
    this.heartbeatSeconds = Math.max(MIN_HEARTBEAT_SECONDS, Math.ceil(leaseMs / 1000))
  }

  /** Each code tool has its own, so that a host gets only the wake-ups that it can serve. */
  queueOf(tool: string): Promise<BossQueue> {
    const queue =
      this.queues.get(tool) ??
      this.createQueue(shortDigest(tool)).catch((error) => {
        this.queues.delete(tool)
        throw error
      })
    this.queues.set(tool, queue)
    return queue
  }

  async close(): Promise<void> {
    await (await this.started?.catch(() => undefined))?.stop({ graceful: false })
  }

  private async createQueue(name: string): Promise<BossQueue> {
    const boss = await (this.started ??= this.start().catch((error) => {
      this.started = undefined
      throw error
    }))
    await boss.createQueue(name, {
      heartbeatSeconds: this.heartbeatSeconds,
      expireInSeconds: HANDLER_SECONDS,
      retryLimit: 2 ** 31 - 1,
    })
    return { boss, name }
  }

  private async start(): Promise<PgBoss> {
    const Boss = loadPgBoss()
    const [row] = await this.database.read(sql`SELECT current_schema() AS name`)
    const db: Db = { executeSql: (text, values) => this.database.maintain(text, values) }
    // It finds the jobs of a dead host this often.
    const monitorSeconds = Math.ceil(this.heartbeatSeconds / 4)
    const boss = new Boss({
      db,
      // Stores in two schemas of one database must not take each other's wake-ups.
      schema: row!.name === 'public' ? 'codemode_jobs' : `codemode_jobs_${shortDigest(row!.name as string)}`,
      clock: BACKGROUND_CLOCK,
      schedule: false,
      registerInstance: false,
      openTelemetry: { enabled: false },
      superviseIntervalSeconds: monitorSeconds,
      monitorIntervalSeconds: monitorSeconds,
    })
    // Its upkeep tries again by itself, and a listener's own requests report a database that is down.
    boss.on('error', () => {})
    try {
      // Hosts that start at once race to make the schema.
      return await boss.start({ attempts: 2 })
    } catch (error) {
      await boss.stop({ graceful: false })
      throw error
    }
  }
}

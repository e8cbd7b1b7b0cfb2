// A real PostgreSQL for tests: `describe('…', needsPostgres, …)`, `await startPostgres()`, and `stop()` it afterwards.
import { findServer } from '../../scripts/lib/system-tools.js'

export { query, startPostgres } from '../../scripts/lib/postgres.js'

export const needsPostgres = {
  skip: !findServer('postgres') && 'needs a PostgreSQL server: sudo apt-get install postgresql',
}
export const needsPooler = {
  skip: needsPostgres.skip || (!findServer('pgbouncer') && 'needs PgBouncer: sudo apt-get install pgbouncer'),
}

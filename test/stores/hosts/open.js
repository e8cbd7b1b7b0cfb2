import { PostgresStore } from 'codemode-isolate/postgres'
import { SqliteStore } from 'codemode-isolate/sqlite'

export const openStore = (where) =>
  new (where.startsWith('postgres:') ? PostgresStore : SqliteStore)(where, { leaseMs: 4000 })

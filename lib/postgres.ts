// The entry `codemode-isolate/postgres`. `pg` is loaded when a store first connects.
export { PostgresStore } from './stores/postgres.js'
export type { SqlStoreOptions as PostgresStoreOptions } from './stores/sql-store.js'

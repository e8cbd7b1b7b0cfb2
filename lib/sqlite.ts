// The entry `codemode-isolate/sqlite`. On Node 20, better-sqlite3 is loaded when the first store is made.
export type { SqlStoreOptions as SqliteStoreOptions } from './stores/sql-store.js'
export { SqliteStore } from './stores/sqlite.js'

// Where the command keeps runs and values.
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { MemoryStore } from '../../stores/memory.js'
import type { CodeModeStore } from '../../stores/store.js'
import { isPostgresUrl, type CommandSettings } from '../config/settings.js'
import { reasonOf, report, UsageError } from '../io/report.js'

export type OpenStore = CodeModeStore & { close?(): unknown }

export async function openStore({ store }: CommandSettings): Promise<OpenStore> {
  if (store === undefined) return new MemoryStore()
  try {
    if (isPostgresUrl(store)) return new (await import('../../postgres.js')).PostgresStore(store)
    mkdirSync(dirname(store), { recursive: true })
    return new (await import('../../sqlite.js')).SqliteStore(store)
  } catch (error) {
    throw new UsageError(`codeMode.store cannot be used: ${reasonOf(error)}`)
  }
}

/** Closes the store when `use` has given the exit code. A failure that is no `UsageError` is reported, and gives 1. */
export async function withStore(
  settings: CommandSettings,
  use: (store: OpenStore) => Promise<number>,
): Promise<number> {
  const store = await openStore(settings)
  try {
    return await use(store)
  } catch (error) {
    if (error instanceof UsageError) throw error
    report(reasonOf(error))
    return 1
  } finally {
    await store.close?.()
  }
}

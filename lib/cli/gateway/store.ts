// Where the command keeps runs and values.
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { MemoryStore } from '../../stores/memory.js'
import type { CodeModeStore } from '../../stores/store.js'
import { isPostgresUrl, type Settings } from '../config/settings.js'
import { reasonOf, UsageError } from '../io/report.js'

export type OpenStore = CodeModeStore & { close?(): unknown }

export async function openStore({ store }: Settings): Promise<OpenStore> {
  if (store === undefined) return new MemoryStore()
  try {
    if (isPostgresUrl(store)) return new (await import('../../postgres.js')).PostgresStore(store)
    mkdirSync(dirname(store), { recursive: true })
    return new (await import('../../sqlite.js')).SqliteStore(store)
  } catch (error) {
    throw new UsageError(`codeMode.store cannot be used: ${reasonOf(error)}`)
  }
}

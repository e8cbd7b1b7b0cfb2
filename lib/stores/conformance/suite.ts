import { wrongOption } from '../../base/options.js'
import { readLifetimes, type StoreOptions } from '../options.js'
import type { CodeModeStore } from '../store.js'
import { EXPIRY_CHECKS } from './expiry.js'
import { JOURNAL_CHECKS } from './journals.js'
import { LEASE_CHECKS } from './leases.js'
import { Trial } from './trial.js'
import { VALUE_CHECKS } from './values.js'

export interface StoreCheck {
  name: string
  /** Rejects if the store fails the check. */
  run: () => Promise<void>
}

type ClosableStore = CodeModeStore & { close?(): unknown }

/**
 * The checks that a store must pass. Each calls `open` for a store with the given lifetimes, and closes it if it has
 * `close`. The store need not be empty, since each check keeps to a tool id of its own.
 */
export function storeConformance(
  open: (options: Required<StoreOptions>) => ClosableStore | Promise<ClosableStore>,
): StoreCheck[] {
  if (typeof open !== 'function') {
    throw wrongOption('storeConformance', 'the argument', 'a function that opens a store', open)
  }
  return [...JOURNAL_CHECKS, ...LEASE_CHECKS, ...VALUE_CHECKS, ...EXPIRY_CHECKS].map((check) => ({
    name: check.name,
    async run() {
      const store = await open(readLifetimes('storeConformance', check.options ?? {}))
      try {
        await check.run(new Trial(store))
      } finally {
        await store.close?.()
      }
    },
  }))
}

import { wrongOption } from '../../base/options.js'
import { readLifetimes, type StoreOptions } from '../options.js'
import type { CodeModeStore } from '../store.js'
import { AUDIT_CHECKS } from './audit.js'
import { EXPIRY_CHECKS } from './expiry.js'
import { JOURNAL_CHECKS } from './journals.js'
import { LEASE_CHECKS } from './leases.js'
import { LIMIT_CHECKS } from './limits.js'
import { Trial, type Check } from './trial.js'
import { VALUE_CHECKS } from './values.js'
import { WAKE_UP_CHECKS } from './wake-ups.js'

export interface StoreCheck {
  name: string
  /** Rejects if the store fails the check. */
  run: () => Promise<void>
}

type ClosableStore = CodeModeStore & { close?(): unknown }

const GROUPS: { checks: Check[]; applies(store: CodeModeStore): boolean }[] = [
  { checks: [...JOURNAL_CHECKS, ...LEASE_CHECKS, ...VALUE_CHECKS, ...EXPIRY_CHECKS], applies: () => true },
  { checks: AUDIT_CHECKS, applies: (store) => store.version === 2 },
  { checks: WAKE_UP_CHECKS, applies: (store) => store.listen !== undefined },
  { checks: LIMIT_CHECKS, applies: (store) => store.sharedLimits !== undefined },
]

/**
 * The checks that a store must pass. Each calls `open` for a store with the given lifetimes, and closes it if it has
 * `close`. The store need not be empty, since each check keeps to a tool id of its own. A check of an optional
 * part of the contract passes for a store that does not offer that part.
 */
export function storeConformance(
  open: (options: Required<StoreOptions>) => ClosableStore | Promise<ClosableStore>,
): StoreCheck[] {
  if (typeof open !== 'function') {
    throw wrongOption('storeConformance', 'the argument', 'a function that opens a store', open)
  }
  return GROUPS.flatMap(({ checks, applies }) =>
    checks.map((check) => ({
      name: check.name,
      async run() {
        const store = await open(readLifetimes('storeConformance', check.options ?? {}))
        const trial = new Trial(store)
        try {
          if (applies(store)) await check.run(trial)
        } finally {
          await Promise.all(trial.listeners.map((listener) => listener.stop()))
          await store.close?.()
        }
      },
    })),
  )
}

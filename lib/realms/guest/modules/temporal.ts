// Temporal. The library reads the time from `Date.now`, and so from the recorded clock.
import { hideBorrowedIntl } from '../support/borrowed-intl.js'
import { installImplementation } from 'temporal-polyfill/shim'
import type { GlobalsModule, Kit } from '../kit.js'

export default function temporal(kit: Kit): GlobalsModule {
  installImplementation()
  hideBorrowedIntl(kit.port)
  return {}
}

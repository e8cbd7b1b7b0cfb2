// Temporal, and an `Intl.DateTimeFormat` that takes its values. The library reads the time from `Date.now`, and so
// from the recorded clock.
import { installImplementation } from 'temporal-polyfill/shim'
import type { GlobalsModule } from '../kit.js'

export default function temporal(): GlobalsModule {
  installImplementation()
  return {}
}

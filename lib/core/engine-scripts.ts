// More than a megabyte, which a host reads only if it runs programs itself. So import it late.
import { guestModules, guestRuntime } from '../embedded/guest.js'
import { preparer } from '../embedded/preparer.js'
import type { EngineScripts } from './addon.js'

export const engineScripts: EngineScripts = { preparer, runtime: guestRuntime, modules: guestModules }

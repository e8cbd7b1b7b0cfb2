import type { EngineScripts } from '../core/addon.js'
import { guestModules, guestRuntime } from '../embedded/guest.js'
import { preparer } from '../embedded/preparer.js'

export const engineScripts: EngineScripts = { preparer, runtime: guestRuntime, modules: guestModules }

import { guestModules, guestRuntime } from '../embedded/guest.js'
import { preparer } from '../embedded/preparer.js'
import type { EngineScripts } from './addon.js'

export const engineScripts: EngineScripts = { preparer, runtime: guestRuntime, modules: guestModules }

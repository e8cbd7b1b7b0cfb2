import type { GlobalsModule } from '../kit.js'

/** The entry of a module whose imports have already put everything in place. */
export const definesItself = (): GlobalsModule => ({})

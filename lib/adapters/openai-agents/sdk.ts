// This entry loads without the SDK, and needs it only for a store or a tripwire.
import type * as Sdk from '@openai/agents'

export type { Sdk }

const PACKAGE = '@openai/agents'

/** The SDK keeps state in its modules, so this must be the copy that the application uses: CommonJS or ESM. */
export function findSdk(): typeof Sdk | undefined {
  try {
    const require = process.getBuiltinModule('node:module').createRequire(import.meta.url)
    const commonJs = require.resolve(PACKAGE)
    const file = require.cache[commonJs]
      ? commonJs
      : process.getBuiltinModule('node:url').fileURLToPath(import.meta.resolve(PACKAGE))
    return require(file) as typeof Sdk
  } catch {
    return undefined
  }
}

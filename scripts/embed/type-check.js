// Bundles lib/realms/type-check/ with the preparer. The compiler is the user's.
import { leanParser } from './preparer.js'
import { bundleScript } from './script.js'

/** @returns {Promise<{ typeCheck: string }>} */
export default async function makeTypeCheck() {
  return { typeCheck: await bundleScript('lib/realms/type-check/index.ts', { plugins: [leanParser] }) }
}

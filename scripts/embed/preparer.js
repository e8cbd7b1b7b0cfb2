// Bundles lib/prepare/ with its parser.
import { bundleScript } from './script.js'

/** @returns {Promise<{ preparer: string }>} */
export default async function makePreparer() {
  return { preparer: await bundleScript('lib/prepare/index.ts') }
}

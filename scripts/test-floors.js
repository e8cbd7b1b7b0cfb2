// `npm run test:floors` makes one call on the oldest supported version of each peer.
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { ensureDependencies } from './lib/dependencies.js'
import { runOnNode } from './lib/nodes.js'
import { buildProduct } from './lib/product.js'
import { main, root } from './lib/project.js'

const FOLDER = 'test/system/floors'

/** A copy and not a link, so that the package's own imports find the old peers. */
function installProduct() {
  const installed = join(root, FOLDER, 'node_modules/codemode-isolate')
  rmSync(installed, { recursive: true, force: true })
  mkdirSync(installed)
  for (const name of ['package.json', 'dist'])
    cpSync(join(root, name), join(installed, name), { recursive: true })
  symlinkSync(join(root, 'prebuilds'), join(installed, 'prebuilds'), 'junction')
}

await main(() => {
  ensureDependencies()
  ensureDependencies(FOLDER)
  buildProduct()
  installProduct()
  runOnNode(24, ['--test', '--test-reporter=spec', `${FOLDER}/floors.js`], { MASTRA_TELEMETRY_DISABLED: '1' })
})

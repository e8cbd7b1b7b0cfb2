// `npm start` builds what is missing or stale, and runs the shop example. `npm start -- refunds`,
// `-- jobs` and `-- chat` run those.
import { ensureDependencies } from './lib/dependencies.js'
import { buildProduct, runOnProduct } from './lib/product.js'
import { main } from './lib/project.js'
import { ensureSqliteDriver } from './lib/sqlite-driver.js'
import { hasSystemTool } from './lib/system-tools.js'

await main(() => {
  const args = process.argv.slice(2)
  buildProduct({ wasm: hasSystemTool('wasm') })
  if (!['refunds', 'jobs', 'chat'].includes(args[0])) return runOnProduct('examples/shop/main.js', args)
  if (args[0] === 'chat') ensureDependencies()
  ensureSqliteDriver()
  return runOnProduct(`examples/${args[0]}/main.js`, args.slice(1))
})

// `npm start` builds what is missing or stale, and runs the shop example. `npm start -- refunds` runs the other.
import { buildProduct, runOnProduct } from './lib/product.js'
import { main } from './lib/project.js'
import { ensureSqliteDriver } from './lib/sqlite-driver.js'
import { hasSystemTool } from './lib/system-tools.js'

await main(() => {
  const args = process.argv.slice(2)
  buildProduct({ wasm: hasSystemTool('wasm') })
  if (args[0] !== 'refunds') return runOnProduct('examples/shop/main.js', args)
  ensureSqliteDriver()
  runOnProduct('examples/refunds/main.js', args.slice(1))
})

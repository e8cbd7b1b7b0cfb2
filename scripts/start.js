// `npm start` builds what is missing or stale, and runs the example.
import { buildProduct, runOnProduct } from './lib/product.js'
import { main } from './lib/project.js'
import { hasSystemTool } from './lib/system-tools.js'

await main(() => {
  buildProduct({ wasm: hasSystemTool('wasm') })
  runOnProduct('examples/shop/main.js', process.argv.slice(2))
})

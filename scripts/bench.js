// `npm run bench` and `npm run soak` build what is missing or stale, and run a script of bench/.
import { buildProduct, runOnProduct } from './lib/product.js'
import { main } from './lib/project.js'

await main(() => {
  const [script = '', ...args] = process.argv.slice(2)
  buildProduct()
  return runOnProduct(script, args)
})

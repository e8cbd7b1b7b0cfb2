// `npm run build` builds everything that the package holds, for the Node that runs it. npm also runs it to pack
// the package, or to install it from git.
import { buildProduct, buildTypes } from './lib/product.js'
import { main } from './lib/project.js'

await main(() => {
  buildProduct()
  buildTypes()
})

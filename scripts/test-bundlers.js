// `npm run test:bundlers` packs the package, and runs production builds of it by Next.js and esbuild, and on Bun.
// `-- --short` makes two of the four builds by Next.js.
import { ensureDependencies } from './lib/dependencies.js'
import { fromCondaForge } from './lib/nodes.js'
import { isOnPath, main } from './lib/project.js'
import { pack, testTarball } from './lib/release.js'

await main(() => {
  ensureDependencies()
  testTarball('test/system/bundlers', {
    tarball: pack('build/bundlers'),
    bun: isOnPath('bun') ? 'bun' : fromCondaForge('bun', 'bun', 'install Bun'),
    short: process.argv.includes('--short'),
  })
})

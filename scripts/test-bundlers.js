// `npm run test:bundlers` packs the package, and runs production builds of it by Next.js and esbuild, and on Bun.
// `-- --short` makes two of the four builds by Next.js.
import { bunBinary } from './lib/bun.js'
import { ensureDependencies } from './lib/dependencies.js'
import { main } from './lib/project.js'
import { pack, testTarball } from './lib/release.js'

await main(() => {
  ensureDependencies()
  testTarball('test/system/bundlers', {
    tarball: pack('build/bundlers'),
    bun: bunBinary(),
    short: process.argv.includes('--short'),
  })
})

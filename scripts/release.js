// `npm run release` builds the release tarball and prints its path. It publishes nothing.
import { main } from './lib/project.js'
import { buildRelease } from './lib/release.js'

await main(() => console.log(buildRelease()))

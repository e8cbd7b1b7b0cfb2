// Builds the addon for the Node that runs this script, into prebuilds/.
import { buildAddon } from './lib/addon.js'
import { main } from './lib/project.js'

await main(buildAddon)

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { NODE_MAJORS, runOnNode } from './nodes.js'
import { buildProduct } from './product.js'
import { capture, root, say } from './project.js'

/** Packs the package with this platform's binary for every supported Node, and returns the tarball's path. */
export function buildRelease() {
  buildProduct()
  for (const major of NODE_MAJORS) runOnNode(major, ['scripts/build-addon.js'])
  const folder = join(root, 'build/release')
  mkdirSync(folder, { recursive: true })
  say('Packing')
  const output = capture('npm', ['pack', '--ignore-scripts=false', '--pack-destination', folder])
  return join(folder, output.slice(output.lastIndexOf('\n') + 1))
}

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { ensureBuildDependencies } from './dependencies.js'
import { listFiles } from './files.js'
import { NODE_MAJORS, runOnNode } from './nodes.js'
import { buildProduct } from './product.js'
import { capture, root, run, say } from './project.js'

/**
 * Builds the package for this Node, packs it with all the binaries that there are, and returns the tarball's path.
 * @param {string} destination
 */
export function pack(destination) {
  const folder = join(root, destination)
  mkdirSync(folder, { recursive: true })
  buildProduct()
  say('Packing')
  const output = capture('npm', ['pack', '--ignore-scripts=false', '--pack-destination', folder])
  return join(folder, output.slice(output.lastIndexOf('\n') + 1))
}

/** The tarball with this platform's binary for every supported Node. */
export function buildRelease() {
  ensureBuildDependencies()
  for (const major of NODE_MAJORS) runOnNode(major, ['scripts/build-addon.js'])
  return pack('build/release')
}

/**
 * Runs a folder's tests, which read `subject` through test/system/package/support.js.
 * @param {string} folder
 * @param {{ tarball: string } & Record<string, unknown>} subject
 */
export function testTarball(folder, subject) {
  const options = ['--test', '--test-reporter=spec', '--test-concurrency=2']
  run(process.execPath, [...options, ...listFiles(folder, /\.test\.js$/)], {
    env: { ...process.env, PACKAGE_UNDER_TEST: JSON.stringify(subject) },
  })
}

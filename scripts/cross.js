// `npm run cross -- [target…]` compiles the addon for the platforms that this machine is not, into build/cross/, and runs
// the core's tests for arm64 under qemu. It shows that their code compiles: the release workflow builds what is shipped.
import { buildAddon } from './lib/addon.js'
import { buildCore, testCore } from './lib/cmake.js'
import { fromCondaForge } from './lib/nodes.js'
import { isOnPath, main, runSteps, SetupError } from './lib/project.js'
import { ensureSystemTools } from './lib/system-tools.js'

/** @typedef {import('./lib/addon.js').CrossTarget} CrossTarget */

/** @returns {CrossTarget} */
function withGcc() {
  ensureSystemTools('arm64Compiler')
  const [CC, CXX] = ['aarch64-linux-gnu-gcc', 'aarch64-linux-gnu-g++']
  return { os: 'linux', arch: 'arm64', tools: { CC, CXX } }
}

/**
 * Zig carries the headers of musl and of macOS. No C++ library is linked in, since it would take minutes to build one.
 * @param {string} triple
 * @param {'linux' | 'mac'} os
 * @param {string} arch
 * @returns {CrossTarget}
 */
function withZig(triple, os, arch) {
  const zig = isOnPath('zig') ? 'zig' : fromCondaForge('zig=0.15', 'zig', 'put zig on the PATH')
  const [CC, CXX] = [`${zig} cc -target ${triple}`, `${zig} c++ -target ${triple}`]
  // For Linux, binding.gyp has flags that only GNU's linker knows.
  const LINK = os === 'mac' ? `${CC} -undefined dynamic_lookup` : 'g++ -nostdlib'
  return { os, arch, tools: { CC, CXX, LINK } }
}

/** @type {Record<string, () => CrossTarget>} */
const TARGETS = {
  'linux-arm64': withGcc,
  'linux-x64-musl': () => withZig('x86_64-linux-musl', 'linux', 'x64'),
  'darwin-arm64': () => withZig('aarch64-macos.13.5', 'mac', 'arm64'),
}

const STEPS = [
  ...Object.entries(TARGETS).map(([name, target]) => ({
    name,
    run: () => buildAddon({ home: `build/cross/${name}`, cross: target() }),
  })),
  { name: 'core-arm64', run: () => testCore(buildCore('arm64')) },
]

await main(() => {
  // Emulation is slow, and `npm test` has tried the other seeds, and the sweep that would take minutes here.
  process.env.SEEDS ??= '40'
  process.env.GTEST_FILTER ??= '-DurableSweep.*'
  const asked = process.argv.slice(2)
  const names = STEPS.map(({ name }) => name)
  const unknown = asked.find((name) => !names.includes(name))
  if (unknown) throw new SetupError(`"${unknown}" is none of ${names.join(', ')}`)
  return runSteps(STEPS.filter(({ name }) => asked.length === 0 || asked.includes(name)))
})

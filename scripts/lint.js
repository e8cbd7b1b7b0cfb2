// `npm run lint` runs every linter; `npm run lint -- eslint prettier` only those.
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { nodePrefix, writeUnifiedBinding } from './lib/addon.js'
import { cjsonSourceDirectory } from './lib/cjson.js'
import { ensureDependencies } from './lib/dependencies.js'
import { listFiles } from './lib/files.js'
import { checkFolderCycles } from './lib/folder-cycles.js'
import { buildProduct, buildTypes } from './lib/product.js'
import { main, root, run, runSteps, SetupError } from './lib/project.js'
import { ensureSystemTools } from './lib/system-tools.js'

/**
 * @param {string[]} folders
 * @param {RegExp} pattern
 */
const sources = (folders, pattern) =>
  folders
    .flatMap((folder) => listFiles(folder, pattern, { recursive: true }))
    .filter((file) => !file.includes('node_modules'))

/** @param {string[][]} units Each is a file, followed by the compiler's flags for it. */
function tidy(units) {
  const includes = ['-I.', '-Icsrc', '-isystem', cjsonSourceDirectory()]
  // A third of the analyzer's usual budget for a function, which keeps it to about a minute in all.
  const budget = ['-Xclang', '-analyzer-config', '-Xclang', 'max-nodes=75000']
  const lines = units.map(([file, ...flags]) =>
    [file, '--', '-fno-caret-diagnostics', ...includes, ...budget, ...flags]
      .map((word) => `"${word}"`)
      .join(' '),
  )
  run('xargs', ['-P', String(availableParallelism()), '-L1', 'clang-tidy', '--quiet'], {
    input: lines.join('\n'),
    stdio: ['pipe', 'inherit', 'inherit'],
  })
}

/** @type {Record<string, () => void>} */
const LINTERS = {
  prettier: () => run('node_modules/.bin/prettier', ['--check', '.']),
  eslint: () => run('node_modules/.bin/eslint', ['--max-warnings=0', '.']),
  folders: checkFolderCycles,
  tsc() {
    // The scripts, benchmarks and examples are checked against the built package.
    buildProduct()
    buildTypes()
    run('node_modules/.bin/tsc', ['--project', 'jsconfig.json'])
  },
  'clang-format'() {
    ensureSystemTools('clangFormat')
    run('clang-format', ['--dry-run', '--Werror', ...sources(['csrc', 'binding', 'test'], /\.(c|cc|h)$/)])
  },
  'clang-tidy'() {
    ensureSystemTools('clangTidy', 'googletest')
    const prefix = nodePrefix()
    if (!prefix)
      throw new SetupError(`clang-tidy needs Node's headers, and ${process.execPath} came without them.`)
    const headers = [
      `-isystem${prefix}/include/node`,
      `-idirafter${prefix}/include`,
      '-isystemnode_modules/node-addon-api',
    ]
    const binding = writeUnifiedBinding(join(root, 'build'))
    tidy([
      [binding, '-std=gnu++20', '-DNAPI_VERSION=9', '-DNAPI_CPP_EXCEPTIONS', ...headers],
      ...sources(['csrc', 'test'], /\.c$/).map((file) => [file, '-std=c11']),
    ])
  },
}

await main(() => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(LINTERS)
  const unknown = names.find((name) => !Object.hasOwn(LINTERS, name))
  if (unknown) throw new SetupError(`"${unknown}" is none of ${Object.keys(LINTERS).join(', ')}`)
  ensureDependencies()
  return runSteps(names.map((name) => ({ name, run: LINTERS[name] })))
})

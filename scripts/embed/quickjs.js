// Everything that a QuickJS worker runs, embedded so that no bundler has to find a file.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { SetupError } from '../lib/project.js'
import { compileToWasm, pack } from './clang.js'
import { openTable } from './open-table.js'
import { bundleScript } from './script.js'

const VARIANT = '@jitl/quickjs-wasmfile-release-sync'
const LAYOUT = 'lib/realms/quickjs-worker/layout.ts'

function readQuickJs() {
  const wasm = readFileSync(fileURLToPath(import.meta.resolve(`${VARIANT}/wasm`)))
  const sha256 = createHash('sha256').update(wasm).digest('hex')
  if (readFileSync(LAYOUT, 'utf8').includes(sha256)) return wasm
  throw new SetupError(
    `${LAYOUT} does not describe this build of ${VARIANT} (${sha256}). See docs/quickjs.md.`,
  )
}

export default async function embedQuickJs() {
  const hooks = compileToWasm(
    'quickjs-hooks',
    ['csrc/wasm/quickjs_hooks.c', 'csrc/wasm/linkage.h'],
    ['-nostdlib', '-Wl,--no-entry,--import-memory'],
  )
  // Emscripten's loader reads its own address only to find a file, which we hand to it instead.
  const define = { 'import.meta.url': '""' }
  return {
    workerScript: await bundleScript('lib/realms/quickjs-worker/main.ts', { define }),
    prelude: await bundleScript('lib/realms/quickjs-worker/prelude.ts'),
    quickjsWasm: pack(openTable(readQuickJs(), 'table')),
    hooksWasm: pack(hooks),
  }
}

// The C core as WebAssembly, embedded so that no bundler has to find a file.
import { join } from 'node:path'
import { cjsonSourceDirectory } from '../lib/cjson.js'
import { runFunctions } from '../lib/core-constants.js'
import { listFiles } from '../lib/files.js'
import { compileToWasm, pack } from './clang.js'

/** Room for the deepest value against the deepest schema. */
const STACK_BYTES = 2 * 1024 * 1024

export default function embedCore() {
  const cjson = cjsonSourceDirectory()
  const files = [
    ...listFiles('csrc', /^(?!.*quickjs_hooks).*\.[ch]$/, { recursive: true }),
    join(cjson, 'cJSON.c'),
  ]
  const flags = [
    '-mexec-model=reactor',
    '-mbulk-memory',
    '-DNDEBUG',
    '-Icsrc',
    `-I${cjson}`,
    // With the stack first, an overflow traps instead of overwriting static data.
    `-Wl,--stack-first,-z,stack-size=${STACK_BYTES}`,
    ...runFunctions().map(({ symbol }) => `-Wl,--export=${symbol}`),
  ]
  return { coreWasm: pack(compileToWasm('core', files, flags)) }
}

// The install script on a machine that has only parts of its build tools. It downloads Debian's real packages.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { isOnPath } from '../../../scripts/lib/project.js'

const HIDDEN = /^(clang|g\+\+|c\+\+|make$|python)/

/** Multiplying 128-bit numbers takes clang's runtime library. */
const BUILD = `
  import { capture } from './scripts/lib/project.js'
  import { ensureSystemTools, wasiSysroot } from './scripts/lib/system-tools.js'
  ensureSystemTools('compiler', 'make', 'python', 'wasm')
  const wasm = '#include <stdio.h>\\n volatile __int128 n = 3; int main(void) { return n * n; }'
  capture('clang', ['--target=wasm32-wasi', '--sysroot=' + wasiSysroot(), '-xc', '-', '-o', 'made.wasm'], { input: wasm })
  capture('make', ['hello'])
  console.log(capture('./hello', []), capture('python3', ['-c', 'import json; print(json.dumps([1]))']))`

test(
  'a clang without its runtime, and no g++, make or Python',
  { skip: !isOnPath('apt-get') && 'needs apt' },
  (t) => {
    const clone = mkdtempSync(join(tmpdir(), 'codemode clone '))
    t.after(() => rmSync(clone, { recursive: true }))
    cpSync(new URL('../../../scripts/lib', import.meta.url), join(clone, 'scripts/lib'), { recursive: true })
    writeFileSync(join(clone, 'package.json'), '{ "type": "module" }')
    writeFileSync(join(clone, 'hello.cc'), '#include <iostream>\nint main() { std::cout << "hello"; }')
    const bin = join(clone, 'bin')
    mkdirSync(bin)
    for (const name of readdirSync('/usr/bin'))
      if (!HIDDEN.test(name)) symlinkSync(`/usr/bin/${name}`, join(bin, name))
    writeFileSync(join(bin, 'clang'), `#!/bin/sh\nexec /usr/bin/clang -resource-dir='${bin}' "$@"\n`, {
      mode: 0o755,
    })

    const output = execFileSync(process.execPath, ['--input-type=module', '--eval', BUILD], {
      cwd: clone,
      env: {
        ...process.env,
        CC: undefined,
        CXX: undefined,
        PATH: `${bin}:/usr/sbin:/sbin`,
        npm_lifecycle_event: 'prepare',
      },
      encoding: 'utf8',
    })
    assert.equal(output, 'hello [1]\n')
    assert.ok(WebAssembly.validate(readFileSync(join(clone, 'made.wasm'))))
  },
)

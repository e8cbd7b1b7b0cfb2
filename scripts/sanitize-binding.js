// `npm run sanitize -- [address|thread] [--short]` runs test/system/sanitize/workload.js on an addon built with each sanitizer.
import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildAddon } from './lib/addon.js'
import { publish } from './lib/files.js'
import { buildProduct } from './lib/product.js'
import { capture, main, root, runSteps, SetupError } from './lib/project.js'

/** Node is not instrumented, so the runtime is preloaded. It frees little at exit, so leaks are not sought. */
const SANITIZERS = {
  address: { library: 'libasan.so', options: 'ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=16' },
  thread: { library: 'libtsan.so', options: 'TSAN_OPTIONS=exitcode=0' },
}

/**
 * ThreadSanitizer cannot see the atomics inside Node and V8, so its report counts only if the addon made one of the
 * accesses. Every other report counts.
 * @param {string} stderr
 */
function findingsIn(stderr) {
  const byAddon =
    /^ {2}(?!.*(created|allocated)).*:\n( {4}#.*\(lib(tsan|c|stdc\+\+)\.so.*\n)* {4}#.*\.node\+0x/m
  // libuv closes a descriptor by a bare system call, so the next one of that number seems to be still its own.
  const staleDescriptor = /Location is file descriptor .*\n.*\n {4}#1 uv_/
  const isOurs = (/** @type {string} */ text) => byAddon.test(text) && !staleDescriptor.test(text)
  const reports = stderr.split(/^={18}$/m).filter((text) => text.includes('Sanitizer: '))
  return reports
    .filter((text) => (text.includes('WARNING: Thread') ? isOurs(text) : text.includes('ERROR: ')))
    .join('')
}

/**
 * @param {keyof typeof SANITIZERS} sanitizer
 * @param {number} rounds
 */
function check(sanitizer, rounds) {
  const { library, options } = SANITIZERS[sanitizer]
  const home = `build/sanitize-${sanitizer}`
  buildAddon({ home, sanitizer })
  for (const path of ['dist', 'package.json', 'test/system/sanitize'])
    cpSync(path, join(home, path), { recursive: true })

  const [node, log] = [join(root, home, 'node'), join(root, home, 'stderr.txt')]
  const runtime = capture('g++', [`-print-file-name=${library}`])
  publish(node, `#!/bin/sh\nLD_PRELOAD='${runtime}' ${options} exec '${process.execPath}' "$@" 2>>'${log}'\n`)
  /** @param {Record<string, string>} env */
  function runWorkload(env) {
    writeFileSync(log, '')
    const args = ['--no-node-snapshot', join(home, 'test/system/sanitize/workload.js'), String(rounds)]
    const { status } = spawnSync(node, args, {
      env: { ...env, SANITIZED_NODE: node },
      timeout: rounds * 300_000,
    })
    return { status, stderr: readFileSync(log, 'utf8') }
  }

  // After a report from before the addon was loaded, its frames have no names, and only the loader's do.
  if (!/planted\.h|ld-linux/.test(findingsIn(runWorkload({ PLANTED_FAULT: '1' }).stderr)))
    throw new SetupError(`A planted fault went unnoticed. See ${log}`)
  const { status, stderr } = runWorkload({})
  const problem =
    findingsIn(stderr) || (status !== 0 && `${stderr.slice(-4000)}The workload ended with ${status}.`)
  if (problem) throw new SetupError(problem)
}

await main(() => {
  if (process.platform !== 'linux') throw new SetupError("This needs Linux, and GCC's sanitizers.")
  buildProduct()
  const all = /** @type {(keyof typeof SANITIZERS)[]} */ (Object.keys(SANITIZERS))
  const named = all.filter((name) => process.argv.includes(name))
  const rounds = process.argv.includes('--short') ? 1 : 16
  return runSteps(
    (named.length > 0 ? named : all).map((name) => ({
      name: `-fsanitize=${name}`,
      run: () => check(name, rounds),
    })),
  )
})

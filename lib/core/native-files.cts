// The files that the isolate needs and no bundle can hold. Next.js copies them into a standalone build only if it can
// read their paths from this code, and Turbopack can read them only in this form: `path.join` on `__dirname`.
export = function nativeFiles(): { addon: string; helper: string } {
  // Not at the top, where it would throw in a bundle that is an ES module.
  const path = require('node:path') as typeof import('node:path')
  const build = process.versions.modules + (runsOnMusl() ? '-musl' : '')
  return {
    addon: path.join(__dirname, `../../prebuilds/${process.platform}-${process.arch}/node-${build}.node`),
    helper: path.join(__dirname, '../realms/helper/main.js'),
  }
}

/** By the loader that this process has mapped. `process.report` knows too, but takes many milliseconds. */
function runsOnMusl(): boolean {
  if (process.platform !== 'linux') return false
  try {
    const { readFileSync } = require('node:fs') as typeof import('node:fs')
    return readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  } catch {
    return false // Without /proc, the more common C library is tried.
  }
}

// The files that the isolate needs and no bundle can hold. Next.js copies them into a standalone build only if it can
// read their paths from this code, and Turbopack can read them only in this form: `path.join` on `__dirname`.
export = function nativeFiles(): { addon: string; helper: string } {
  // Not at the top, where it would throw in a bundle that is an ES module.
  const path = require('node:path') as typeof import('node:path')
  return {
    addon: path.join(
      __dirname,
      `../../prebuilds/${process.platform}-${process.arch}/node-${process.versions.modules}.node`,
    ),
    helper: path.join(__dirname, '../realms/helper/main.js'),
  }
}

// Finds the native files: this package's own or, from a bundle, those of a copy that is installed beside it.
import { dirname, join } from 'node:path'
import { isBundled, runtimeRequire } from '../base/running-file.js'
import { name, version } from '../embedded/identity.js'
import nativeFiles from './native-files.cjs'

/** The one setting that takes this package out of a bundle. */
export function bundlerRemedy(): string {
  const setting = process.env.NEXT_RUNTIME
    ? `set serverExternalPackages: ['${name}'] in next.config`
    : `with esbuild, pass --external:${name}`
  return `Keep ${name} external, and deploy it in node_modules: ${setting}.`
}

/** A text says why there are none. */
export function findNativeFiles(): ReturnType<typeof nativeFiles> | string {
  if (!isBundled()) return nativeFiles()
  try {
    const load = runtimeRequire()
    const manifest = load.resolve(`${name}/package.json`)
    const installed = (load(manifest) as { version: string }).version
    if (installed !== version)
      return `${name} ${version} was bundled, and the native addon beside the bundle is that of ${installed}`
    return (load(join(dirname(manifest), 'dist/core/native-files.cjs')) as typeof nativeFiles)()
  } catch {
    return `${name} was bundled, which left its native addon behind`
  }
}

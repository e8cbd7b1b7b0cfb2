// Where this code really runs from. In a bundle, `import.meta.url` is missing, or names a file at build time.
import { nodeBuiltin } from './node-builtin.js'

function fileFromStack(): string | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error
  // `Reflect.set` does not throw where the intrinsics are frozen.
  const configure = (settings: object): void =>
    Object.entries(settings).forEach(([name, value]) => Reflect.set(Error, name, value))
  configure({ stackTraceLimit: 1, prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites })
  const sites: unknown = new Error().stack
  configure({ prepareStackTrace, stackTraceLimit })
  const file = Array.isArray(sites) ? (sites as NodeJS.CallSite[])[0]?.getFileName() : undefined
  return file && /^(file:|\/|[a-z]:\\)/i.test(file) ? file : undefined
}

/** A path or a file URL: this module's, or that of the bundle which holds it. */
const runningFile = (): string => fileFromStack() ?? import.meta.url

export const isBundled = (): boolean => !/[\\/]base[\\/]running-file\.js(\?|$)/.test(runningFile())

/** Finds packages from where this code runs, and is hidden from bundlers. Only where there are Node's modules. */
export const runtimeRequire = (): NodeJS.Require => nodeBuiltin!('node:module').createRequire(runningFile())

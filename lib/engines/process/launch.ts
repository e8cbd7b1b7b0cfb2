// What a helper is started with. Of the host's flags and variables it gets only what its Node needs to start, and
// to know the same languages and time zones.
import { existsSync } from 'node:fs'
import { nodeBuiltin } from '../../base/node-builtin.js'
import { hostRegion, posixLocale, type Region } from '../../base/region.js'
import { findNativeFiles } from '../../core/installation.js'

const KEPT_VARIABLES = [
  'LD_LIBRARY_PATH',
  'DYLD_LIBRARY_PATH',
  'DYLD_FALLBACK_LIBRARY_PATH',
  'OPENSSL_CONF',
  'OPENSSL_MODULES',
  'NODE_ICU_DATA',
  'ICU_DATA',
  'ICU_TIMEZONE_FILES_DIR',
  'TZDIR',
]
const KEPT_FLAG = /^--(icu-data-dir|openssl-config)=/
/** Linux keeps a process's program there, also once an upgrade has removed its file. */
const OWN_PROGRAM = '/proc/self/exe'

/** As the host's own Node saw them, if the application has not changed them before it loaded us. */
const keptVariables = KEPT_VARIABLES.map((name) => [name, process.env[name]])

let locale: string | undefined

/** Other classes of `Intl` take 30 ms to tell, and the helper should be starting meanwhile. */
function hostLocale(): string | undefined {
  if (typeof Intl === 'undefined') return undefined
  return (locale ??= new Intl.PluralRules().resolvedOptions().locale)
}

export function helperCommand(memoryBytes: number): string[] {
  if (process.permission?.has('child') === false)
    throw new Error("Node's permission model forbids it. Pass --allow-child-process")
  if (nodeBuiltin?.('node:sea')?.isSea()) throw new Error('a single executable cannot run another script')
  const files = findNativeFiles()
  if (typeof files === 'string') throw new Error(files)
  const isRemoved = !process.permission && !existsSync(process.execPath) && existsSync(OWN_PROGRAM)
  const flags = ['--no-node-snapshot', ...process.execArgv.filter((flag) => KEPT_FLAG.test(flag))]
  return [
    isRemoved ? OWN_PROGRAM : process.execPath,
    ...flags,
    files.helper,
    files.addon,
    String(memoryBytes),
  ]
}

/** Without a region, for the host's own. */
export function helperEnvironment(region: Region | undefined): string[] {
  const other = region && region !== hostRegion() ? region : undefined
  const variables = [
    ...keptVariables,
    ['TZ', other?.timeZone ?? process.env.TZ],
    ['LC_ALL', posixLocale(other?.locale ?? hostLocale())],
  ]
  return variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
}

// What a helper is started with. It gets none of the host's flags or variables.
import { helperScript } from '../../core/addon.js'

let locale: string | undefined

export const hostTimeZone = (): string | undefined => process.env.TZ

/** Node settles it as it starts, whatever the variables say since. Other classes of `Intl` take 30 ms to tell. */
function hostLocale(): string | undefined {
  if (typeof Intl === 'undefined') return undefined
  return (locale ??= new Intl.PluralRules().resolvedOptions().locale.replaceAll('-', '_'))
}

export function helperCommand(memoryBytes: number): string[] {
  if (process.permission?.has('child') === false)
    throw new Error("Node's permission model forbids it. Pass --allow-child-process")
  return [process.execPath, '--no-node-snapshot', helperScript(), String(memoryBytes)]
}

export function helperEnvironment(): string[] {
  const variables = { TZ: hostTimeZone(), LC_ALL: hostLocale() === 'en_US' ? undefined : hostLocale() }
  return Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
}

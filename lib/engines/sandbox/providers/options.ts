// Checks for the options that sandboxes share.
import { wrongOption } from '../../../base/options.js'

export type Environment = Record<string, string | undefined>

export function textOption(owner: string, name: string, value: unknown): string | undefined {
  if (value === undefined || (typeof value === 'string' && value !== '')) return value
  throw wrongOption(owner, name, 'a non-empty string', value)
}

/** A copy without the variables that are undefined, as those read from `process.env` often are. */
export function environmentOption(
  owner: string,
  value: unknown = {},
  option = 'env',
): Record<string, string> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw wrongOption(owner, option, 'an object of strings', value)
  }
  const entries = Object.entries(value).filter(([, text]) => text !== undefined)
  for (const [name, text] of entries) {
    if (typeof text !== 'string') throw wrongOption(owner, `${option}.${name}`, 'a string', text)
  }
  return Object.fromEntries(entries)
}

import { DEFAULT_MEMORY_LIMIT_MB } from '../base/limits.js'
import { integerOption } from '../base/options.js'

/** For the two transports on V8, which cannot even start a context in much less. */
export function memoryLimitOption(owner: string, value: unknown): number {
  return integerOption(owner, 'memoryLimitMb', value, {
    fallback: DEFAULT_MEMORY_LIMIT_MB,
    min: 8,
    max: 65_536,
  })
}

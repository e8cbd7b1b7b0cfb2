import type { Kit } from './kit.js'

/** The key of a misuse by `{ ...promise }`. */
export const SPREAD = '...'

const { get, defineProperty } = Reflect
const { iterator, asyncIterator, toPrimitive } = Symbol
const OriginalError = Error

/**
 * Records the first read of a property that no promise has: `page.items`, destructuring, spreading, `${page}`.
 * The trap sits behind Promise.prototype, where `await` and `then` never get to.
 */
export function watchPromises(kit: Kit): void {
  const handler = {
    __proto__: null,
    get(target: object, key: string | symbol, receiver: unknown): unknown {
      const isUse =
        typeof key === 'string' || key === iterator || key === asyncIterator || key === toPrimitive
      if (isUse && !(key in target)) kit.misuse ??= { key, site: new OriginalError() }
      return get(target, key, receiver)
    },
  }
  Object.setPrototypeOf(Promise.prototype, new Proxy({}, handler))
}

/** Spreading reads only own fields, so a promise needs one to notice it. Undefined for a program that never spreads. */
export function createSpreadWatch(kit: Kit): ((promise: Promise<unknown>) => void) | undefined {
  if (!kit.source.includes('...') && !kit.source.includes('Object.assign')) return undefined
  const key = Symbol('a missing await')
  const field = {
    __proto__: null,
    enumerable: true,
    get: (): void => void (kit.misuse ??= { key: SPREAD, site: new OriginalError() }),
  }
  return (promise) => void defineProperty(promise, key, field)
}

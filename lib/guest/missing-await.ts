import type { Kit } from './kit.js'

const { get } = Reflect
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

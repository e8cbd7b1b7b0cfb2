import type { Kit } from './kit.js'

/** The key of a misuse by `{ ...promise }`. */
export const SPREAD = '...'

/** They test what their callback returns, and so take any promise for a yes. */
const TESTING_METHODS = ['filter', 'find', 'findIndex', 'findLast', 'findLastIndex', 'some', 'every']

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

/** Nothing can notice a promise being tested for truth, so this one mistake is looked for in the text. */
export function warnOfAsyncTests({ source, warn }: Kit): void {
  for (let at = source.indexOf('(async', 1); at >= 0; at = source.indexOf('(async', at + 1)) {
    const method = TESTING_METHODS.find((name) => source.endsWith(`.${name}`, at))
    if (method === undefined || !' ('.includes(source.charAt(at + '(async'.length))) continue
    warn(
      `\`${method}\` does not await its async callback, so every item passes. Await the tests with Promise.all first.`,
    )
  }
}

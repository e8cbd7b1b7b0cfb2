// `crypto` and `performance`, on the engine's randomness and clock.
import { isTypedArray, tagOf } from '../../../values/kinds.js'
import type { GlobalsModule, Kit } from '../kit.js'

/** As on the web. */
const MAX_RANDOM_BYTES = 65_536

export default function system({ port }: Kit): GlobalsModule {
  function getRandomValues(array: unknown): Uint8Array {
    if (!isTypedArray(array) || tagOf(array).startsWith('Float'))
      throw new TypeError('crypto.getRandomValues takes an integer typed array, such as a Uint8Array')
    if (array.byteLength > MAX_RANDOM_BYTES)
      throw new RangeError(`crypto.getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes at a time`)
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength)
    for (let index = 0, word = 0; index < bytes.length; index++, word >>>= 8) {
      if (index % 4 === 0) word = port.random()
      bytes[index] = word
    }
    return array
  }

  function randomUUID(): string {
    const hex = (word: number): string => (word >>> 0).toString(16).padStart(8, '0')
    const withVersion = hex((port.random() & ~0xf000) | 0x4000)
    const withVariant = hex((port.random() & 0x3fffffff) | 0x80000000)
    const middle = `${withVersion.slice(0, 4)}-${withVersion.slice(4)}-${withVariant.slice(0, 4)}-${withVariant.slice(4)}`
    return `${hex(port.random())}-${middle}${hex(port.random())}`
  }

  const origin = port.now()
  const performance = { timeOrigin: Date.now(), now: (): number => port.now() - origin }
  return { globals: { crypto: { getRandomValues, randomUUID }, performance } }
}

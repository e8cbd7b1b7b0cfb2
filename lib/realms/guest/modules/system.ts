// `crypto` and `performance`, on the run's seed and the recorded clock.
import { chacha20 } from '@noble/ciphers/chacha.js'
import { bytesToHex, hexToBytes } from '@noble/ciphers/utils.js'
import { isTypedArray, tagOf } from '../../../values/kinds.js'
import type { GlobalsModule, Kit, Turn } from '../kit.js'

/** As on the web. */
const MAX_RANDOM_BYTES = 65_536

const KEY_DIGITS = 64

export default function system(kit: Kit): GlobalsModule {
  const key = hexToBytes(kit.seed.slice(0, KEY_DIGITS))
  let turn: Turn | undefined
  let draws = 0

  /** Each draw of each stream has a nonce of its own. */
  function randomBytes(length: number): Uint8Array {
    if (turn !== kit.turn) [turn, draws] = [kit.turn, 0]
    return chacha20(
      key,
      new Uint8Array(Uint32Array.of(turn.stream, draws++, 0).buffer),
      new Uint8Array(length),
    )
  }

  function getRandomValues(array: unknown): Uint8Array {
    if (!isTypedArray(array) || tagOf(array).startsWith('Float'))
      throw new TypeError('crypto.getRandomValues takes an integer typed array, such as a Uint8Array')
    if (array.byteLength > MAX_RANDOM_BYTES)
      throw new RangeError(`crypto.getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes at a time`)
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(randomBytes(array.byteLength))
    return array
  }

  function randomUUID(): string {
    const bytes = randomBytes(16)
    bytes[6] = (bytes[6]! & 0x0f) | 0x40
    bytes[8] = (bytes[8]! & 0x3f) | 0x80
    return bytesToHex(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
  }

  let timeOrigin: number | undefined
  const performance = {
    get timeOrigin(): number {
      return (timeOrigin ??= kit.load('clock').read() - performance.now())
    },
    now: (): number => kit.load('clock').elapsed(),
  }
  const subtle = {
    get digest(): unknown {
      return kit.load('digest').globals?.digest
    },
  }
  return { globals: { crypto: { getRandomValues, randomUUID, subtle }, performance } }
}

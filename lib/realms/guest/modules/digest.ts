// `crypto.subtle.digest`, with MD5 as well, which storage services still use for checksums.
import { md5, sha1 } from '@noble/hashes/legacy.js'
import { sha256, sha384, sha512 } from '@noble/hashes/sha2.js'
import type { GlobalsModule, Kit } from '../kit.js'
import { bytesIn, wrongInput } from '../support/input.js'

const HASHES = new Map<string, (bytes: Uint8Array) => Uint8Array>([
  ['MD5', md5],
  ['SHA-1', sha1],
  ['SHA-256', sha256],
  ['SHA-384', sha384],
  ['SHA-512', sha512],
])

export default function digest(kit: Kit): GlobalsModule {
  function hash(algorithm: string | { name?: string } | undefined, data: unknown): ArrayBufferLike {
    const name = `${typeof algorithm === 'string' ? algorithm : algorithm?.name}`
    const hashOf = HASHES.get(name.toUpperCase().replace(/^SHA(?=\d)/, 'SHA-'))
    if (hashOf === undefined)
      throw new TypeError(`crypto.subtle.digest has no "${name}". It has ${[...HASHES.keys()].join(', ')}`)
    const bytes = bytesIn(kit, data)
    if (bytes === undefined)
      throw wrongInput('crypto.subtle.digest', 'bytes, as from new TextEncoder().encode(text)', data)
    return hashOf(bytes).buffer
  }
  return {
    globals: {
      digest: (...args: Parameters<typeof hash>) => new Promise((resolve) => resolve(hash(...args))),
    },
  }
}

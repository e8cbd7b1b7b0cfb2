// Buffer. The library predates the `base64url` encoding, which is added here.
import { Buffer } from 'buffer/index.js'
import type { GlobalsModule } from '../kit.js'

type Method = (this: unknown, ...args: unknown[]) => unknown

const isBase64Url = (encoding: unknown): boolean =>
  typeof encoding === 'string' && encoding.toLowerCase() === 'base64url'

/** Its `base64` already reads both alphabets, so only written text needs a change. */
function acceptBase64Url(owner: object, name: string, firstEncodingIndex: number): void {
  const methods = owner as Record<string, Method>
  const original = methods[name] as Method
  methods[name] = function (...args) {
    const index = args.findIndex((value, at) => at >= firstEncodingIndex && isBase64Url(value))
    if (index < 0) return original.apply(this, args)
    args[index] = 'base64'
    const result = original.apply(this, args)
    return typeof result === 'string'
      ? result.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')
      : result
  }
}

export default function buffer(): GlobalsModule {
  acceptBase64Url(Buffer, 'from', 1)
  acceptBase64Url(Buffer, 'byteLength', 1)
  acceptBase64Url(Buffer, 'isEncoding', 0)
  acceptBase64Url(Buffer.prototype, 'write', 1)
  acceptBase64Url(Buffer.prototype, 'toString', 0)
  return { globals: { Buffer } }
}

// DecompressionStream and CompressionStream. A sandbox gets these too: Node's own answer from other threads, in an
// order that no replay could repeat.
import { Deflate, Inflate } from 'pako'
import type { GlobalsModule, Kit } from '../kit.js'
import { bytesIn, checkExpansion, platform, wrongInput } from '../support/input.js'

/** How zlib is told the format. */
const WINDOW_BITS: Record<string, number> = { gzip: 31, deflate: 15, 'deflate-raw': -15 }
const NO_BYTES = new Uint8Array()

type Output = TransformStreamDefaultController<Uint8Array>

export default function compression(kit: Kit): GlobalsModule {
  const { TransformStream } = platform(kit, 'streams')

  function transformer(name: string, Codec: typeof Inflate | typeof Deflate, format: string) {
    if (!Object.hasOwn(WINDOW_BITS, format))
      throw new TypeError(
        `${name} takes 'gzip', 'deflate' or 'deflate-raw'. For a zip archive there is unzip(bytes)`,
      )
    const open = () => new Codec({ windowBits: WINDOW_BITS[format] })
    let codec = open()
    let size = 0

    function push(bytes: Uint8Array, isLast: boolean, output: Output): void {
      // A gzip file may be several in a row.
      if (codec instanceof Inflate && codec.ended && bytes[0] === 0x1f) codec = open()
      codec.onData = (chunk) => {
        checkExpansion(kit, `${name}: the data`, (size += chunk.length))
        output.enqueue(chunk)
      }
      if (!codec.push(bytes, isLast))
        throw new TypeError(`${name}: the data is not ${format}, or is damaged or cut short (${codec.msg})`)
    }

    return {
      transform(chunk: unknown, output: Output): void {
        const bytes = bytesIn(kit, chunk)
        if (bytes === undefined) throw wrongInput(name, 'bytes', chunk)
        push(bytes, false, output)
      },
      flush: (output: Output): void => push(NO_BYTES, true, output),
    }
  }

  /** Without a bound on what waits to be read, a program may await its write before it starts to read. */
  const UNBOUNDED = { highWaterMark: Infinity }

  class DecompressionStream extends TransformStream<unknown, Uint8Array> {
    constructor(format: string) {
      super(transformer('DecompressionStream', Inflate, format), undefined, UNBOUNDED)
    }
  }

  class CompressionStream extends TransformStream<unknown, Uint8Array> {
    constructor(format: string) {
      super(transformer('CompressionStream', Deflate, format), undefined, UNBOUNDED)
    }
  }

  return { globals: { DecompressionStream, CompressionStream } }
}

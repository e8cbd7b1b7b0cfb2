// Web streams, and as much of Blob and Response as programs use to get bytes into a stream and out again.
import { ReadableStream, TransformStream, WritableStream } from 'web-streams-polyfill'
import type { GlobalsModule, Kit } from '../kit.js'
import { bytesIn, platform } from '../support/input.js'

function join(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0))
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0)
  return whole
}

export default function streams(kit: Kit): GlobalsModule {
  const { TextDecoder, TextEncoder } = platform(kit, 'text')
  const contents = new WeakMap<object, Uint8Array>()

  /** The web would write a tool's array of bytes as "31,139,8", which no program means. */
  const bytesOf = (part: unknown): Uint8Array =>
    contents.get(part as object) ?? bytesIn(kit, part) ?? new TextEncoder().encode(String(part))

  abstract class Body {
    abstract bytes(): Promise<Uint8Array>

    async arrayBuffer(): Promise<ArrayBufferLike> {
      return (await this.bytes()).buffer
    }

    async text(): Promise<string> {
      return new TextDecoder().decode(await this.bytes())
    }
  }

  class Blob extends Body {
    readonly size: number
    readonly type: string

    constructor(parts: Iterable<unknown> = [], { type = '' } = {}) {
      super()
      const bytes = join(Array.from(parts, bytesOf))
      contents.set(this, bytes)
      this.size = bytes.length
      this.type = type
    }

    bytes(): Promise<Uint8Array> {
      return Promise.resolve(bytesOf(this).slice())
    }

    slice(start?: number, end?: number, type?: string): Blob {
      return new Blob([bytesOf(this).subarray(start, end)], { type })
    }

    stream(): ReadableStream<Uint8Array> {
      return ReadableStream.from(this.size > 0 ? [bytesOf(this).slice()] : [])
    }
  }

  class Response extends Body {
    readonly body: ReadableStream<unknown>
    #isUsed = false

    constructor(body?: unknown) {
      super()
      this.body = body instanceof ReadableStream ? body : new Blob([body ?? '']).stream()
    }

    async bytes(): Promise<Uint8Array> {
      if (this.#isUsed) throw new TypeError('The body of this Response has been read already')
      this.#isUsed = true
      const parts: Uint8Array[] = []
      for await (const chunk of this.body) parts.push(bytesOf(chunk))
      return join(parts)
    }

    async blob(): Promise<Blob> {
      return new Blob([await this.bytes()])
    }

    async json(): Promise<unknown> {
      return JSON.parse(await this.text())
    }
  }

  class TextDecoderStream extends TransformStream<unknown, string> {
    constructor(...args: ConstructorParameters<typeof TextDecoder>) {
      const decoder = new TextDecoder(...args)
      const pass = (text: string, output: { enqueue(text: string): void }): void =>
        void (text && output.enqueue(text))
      super({
        transform: (chunk, output) => pass(decoder.decode(bytesOf(chunk), { stream: true }), output),
        flush: (output) => pass(decoder.decode(), output),
      })
    }
  }

  return { globals: { ReadableStream, WritableStream, TransformStream, TextDecoderStream, Blob, Response } }
}

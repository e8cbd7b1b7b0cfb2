// Moves bytes and text in and out of a WebAssembly memory.

const encoder = new TextEncoder()
const strictDecoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

/** Up to this length, room for the worst case is cheaper than finding the exact size. */
const SHORT_TEXT = 4096
const MAX_BYTES_PER_UNIT = 3

/** WTF-8 is UTF-8 that also allows lone surrogates, which take the bytes ED A0 80 to ED BF BF. */
function decodeWithSurrogates(bytes: Uint8Array): string {
  let text = ''
  let start = 0
  for (let at = bytes.indexOf(0xed); at >= 0; at = bytes.indexOf(0xed, at + 1)) {
    const second = bytes[at + 1] ?? 0
    const third = bytes[at + 2] ?? 0
    if (second >> 5 !== 0b101 || third >> 6 !== 0b10) continue
    text += decoder.decode(bytes.subarray(start, at))
    text += String.fromCharCode(0xd000 | ((second & 0x3f) << 6) | (third & 0x3f))
    start = at + 3
  }
  return text + decoder.decode(bytes.subarray(start))
}

export interface HeapText {
  /** NUL-terminated. The caller frees it. */
  pointer: number
  length: number
}

export class WasmHeap {
  private view: Uint8Array

  /** `allocate` throws when there is no room. */
  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly allocate: (size: number) => number,
  ) {
    this.view = new Uint8Array(memory.buffer)
  }

  /** Valid until the next allocation, since growing a memory empties its views. */
  get bytes(): Uint8Array {
    if (this.view.length === 0) this.view = new Uint8Array(this.memory.buffer)
    return this.view
  }

  /** Reads WTF-8. */
  read(pointer: number, length: number): string {
    if (length === 0) return ''
    const start = pointer >>> 0
    const bytes = this.bytes.subarray(start, start + length)
    try {
      return strictDecoder.decode(bytes)
    } catch {
      return decodeWithSurrogates(bytes)
    }
  }

  /** Writes UTF-8. */
  write(text: string): HeapText {
    if (text.length > SHORT_TEXT) return this.writeBytes(encoder.encode(text))
    const room = text.length * MAX_BYTES_PER_UNIT
    const pointer = this.allocate(room + 1) >>> 0
    const { written } = encoder.encodeInto(text, this.bytes.subarray(pointer, pointer + room))
    this.bytes[pointer + written] = 0
    return { pointer, length: written }
  }

  writeBytes(bytes: Uint8Array): HeapText {
    const pointer = this.allocate(bytes.length + 1) >>> 0
    this.bytes.set(bytes, pointer)
    this.bytes[pointer + bytes.length] = 0
    return { pointer, length: bytes.length }
  }
}

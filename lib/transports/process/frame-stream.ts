// Frames over a helper's socket, in the byte form of csrc/base/frame.h.
import type { Duplex } from 'node:stream'
import type { Addon, FrameListener } from '../../core/addon.js'
import { FRAME_HEADER_BYTES } from '../../core/frames.js'

const LENGTH_OFFSET = 16

/** Cuts a byte stream into frames, and refuses an oversized one before buffering it. */
export class FrameReader {
  maxTextBytes = 0
  private chunks: Buffer[] = []
  private buffered = 0
  private needed = 0

  constructor(
    private readonly addon: Addon,
    private readonly listener: FrameListener,
  ) {}

  /** Throws on a frame that is too long, and passes on what the listener throws. */
  push(chunk: Buffer): void {
    this.chunks.push(chunk)
    this.buffered += chunk.length
    if (this.buffered < this.needed) return
    const bytes = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks)
    const rest = bytes.subarray(this.addon.readFrames(bytes, this.listener))
    const textBytes = rest.length < FRAME_HEADER_BYTES ? 0 : rest.readUInt32LE(LENGTH_OFFSET)
    if (textBytes > this.maxTextBytes) throw new Error(`it announced a message of ${textBytes} bytes`)
    this.chunks = rest.length > 0 ? [rest] : []
    this.buffered = rest.length
    this.needed = FRAME_HEADER_BYTES + textBytes
  }
}

/** Gathers the frames of one turn of the event loop into one write. */
export class FrameWriter {
  private frames: Buffer[] = []

  constructor(private readonly socket: Duplex) {}

  send(run: number, type: number, id: number, detail: number, text: string | Buffer): void {
    const length = Buffer.byteLength(text)
    const frame = Buffer.allocUnsafe(FRAME_HEADER_BYTES + length)
    frame.writeUInt32LE(type, 0)
    frame.writeUInt32LE(run, 4)
    frame.writeUInt32LE(id, 8)
    frame.writeUInt32LE(detail, 12)
    frame.writeUInt32LE(length, LENGTH_OFFSET)
    if (typeof text === 'string') frame.write(text, FRAME_HEADER_BYTES)
    else text.copy(frame, FRAME_HEADER_BYTES)
    if (this.frames.push(frame) === 1) queueMicrotask(this.flush)
  }

  readonly flush = (): void => {
    const { frames } = this
    this.frames = []
    if (frames.length > 0) this.socket.write(frames.length === 1 ? frames[0] : Buffer.concat(frames))
  }
}

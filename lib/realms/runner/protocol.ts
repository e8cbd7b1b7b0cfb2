// Frames between host and runner, on streams that others write to as well. A frame travels as pieces:
//
//   [[token]]type,id,detail,bytes still to come,base64;
//
// Everything between pieces is stray output. A piece is short enough to be written atomically, so the output
// of other threads and processes never lands inside one, and it is ASCII, so no decoding or chunking harms it.
import { Buffer } from 'node:buffer'
import type { Frame } from '../../core/frames.js'
import type { PreparedProgram } from '../prepare/contract.js'

/** In base64, with marker and header, this stays under Linux's PIPE_BUF of 4,096. */
const PIECE_BYTES = 2_940
const MAX_PIECE_LENGTH = 4_096
const PIECE = /^(\d{1,2}),(\d{1,10}),(\d{1,10}),(\d{1,10}),([A-Za-z0-9+/]*={0,2})$/

const MAX_WORD = 0xffffffff

/** From the host, beside the frame types of the core: it is still there. */
export const HEARTBEAT = 99

/** What the runner's watchdog thread needs. */
export interface WatchSetup {
  /** Random. It marks this run's pieces, and its processes' command lines. */
  token: string
  cpuTimeMs: number
  memoryBytes: number
  /** The runner ends itself after this long without a frame from the host. 0 for never. */
  leaseMs: number
}

/** What the runner needs for one run. */
export interface RunnerSetup {
  watch: WatchSetup
  guestRuntime: string
  guestModules: Readonly<Record<string, string>>
  program: PreparedProgram
  toolNames: string[]
  /** For a sandbox that has no `TZ` of its own. */
  timeZone?: string
  /** By frame type: the bytes past which a text is cut short. */
  textCaps: Record<number, number>
  maxLogLines: number
  maxLogBytes: number
}

const markerOf = (token: string): string => `[[${token}]]`

export function encodeFrame(token: string, frame: Frame, write: (piece: string) => void): void {
  const header = `${markerOf(token)}${frame.type},${frame.id},${frame.detail}`
  const bytes = Buffer.from(frame.text)
  let start = 0
  do {
    const end = start + PIECE_BYTES < bytes.length ? start + PIECE_BYTES : bytes.length
    write(`${header},${bytes.length - end},${bytes.toString('base64', start, end)};\n`)
    start = end
  } while (start < bytes.length)
}

export class ProtocolError extends Error {}

/** Picks frames out of a stream. It holds at most one piece of text, and one frame that is within its cap. */
export class FrameDecoder {
  private readonly marker: string
  private unread = ''
  private partial?: { type: number; bytes: Buffer; filled: number }

  /** `maxBytes` gives the largest text of a type, or undefined for a type that is not to come. */
  constructor(
    token: string,
    private readonly maxBytes: (type: number) => number | undefined,
  ) {
    this.marker = markerOf(token)
  }

  /** Throws a `ProtocolError`, after which the stream is of no use. */
  *decode(chunk: string): Generator<Frame> {
    const text = this.unread + chunk
    let position = 0
    for (;;) {
      const start = text.indexOf(this.marker, position)
      if (start < 0) {
        this.unread = text.slice(Math.max(position, text.length - this.marker.length))
        return
      }
      const end = text.indexOf(';', start)
      if ((end < 0 ? text.length : end) - start > MAX_PIECE_LENGTH)
        throw new ProtocolError('an overlong message')
      if (end < 0) {
        this.unread = text.slice(start)
        return
      }
      position = end + 1
      const frame = this.takePiece(text.slice(start + this.marker.length, end))
      if (frame) yield frame
    }
  }

  private takePiece(piece: string): Frame | undefined {
    const fields = PIECE.exec(piece)
    if (!fields) throw new ProtocolError('a malformed message')
    const [type = 0, id = 0, detail = 0, toCome = 0] = fields.slice(1, 5).map(Number)
    const maxBytes = this.maxBytes(type)
    if (maxBytes === undefined) throw new ProtocolError(`a message of type ${type}, which it may not send`)
    if (id > MAX_WORD || detail > MAX_WORD) throw new ProtocolError('a malformed message')
    const bytes = Buffer.from(fields[5] ?? '', 'base64')
    const size = bytes.length + toCome
    if (size > maxBytes) throw new ProtocolError(`a message of ${size} bytes, where ${maxBytes} are allowed`)

    // A short frame from another thread may come between the pieces of a long one.
    if (toCome === 0 && this.partial?.type !== type) return { type, id, detail, text: bytes.toString() }

    const partial = (this.partial ??= { type, bytes: Buffer.allocUnsafe(size), filled: 0 })
    if (partial.type !== type || partial.filled + size !== partial.bytes.length) {
      throw new ProtocolError('a message with a part missing')
    }
    partial.filled += bytes.copy(partial.bytes, partial.filled)
    if (toCome > 0) return undefined
    this.partial = undefined
    return { type, id, detail, text: partial.bytes.toString() }
  }
}

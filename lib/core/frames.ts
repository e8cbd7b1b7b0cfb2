// Frames as JavaScript carries them. csrc/base/frame.h documents each one's fields.
import { FrameType, PREVIEW_BYTES, type Stop } from './constants.js'

export {
  FrameType,
  HELPER_SEATS,
  HELPER_SLOTS,
  MAX_BACKLOG_BYTES,
  PREVIEW_BYTES,
  Stop,
  Wait,
} from './constants.js'

export type StopReason = (typeof Stop)[keyof typeof Stop]

export const isLastOfGate = (type: number): boolean =>
  type === FrameType.GATE_RESULT || type === FrameType.GATE_FAILURE

export interface Frame {
  type: number
  id: number
  detail: number
  text: string
}

export type FrameSink = (type: number, id: number, detail: number, text: string) => void

/** Passes a frame on, cutting its text short first when the core would refuse it for its size. */
export function sendCapped<Answer>(
  sink: (...frame: Parameters<FrameSink>) => Answer,
  cap: number,
  ...[type, id, detail, text]: Parameters<FrameSink>
): Answer {
  if (text.length <= Math.max(cap, PREVIEW_BYTES)) return sink(type, id, detail, text)
  return sink(type, id, type === FrameType.STOP ? detail : text.length, text.slice(0, PREVIEW_BYTES))
}

// Mirrors csrc/base/frame.h, which documents each frame's fields.

export const FrameType = {
  GUEST_CALL: 0,
  GUEST_LOG: 1,
  GUEST_WARN: 2,
  GUEST_IDLE: 3,
  GUEST_RESULT: 4,
  GUEST_ERROR: 5,
  HOST_RESULT: 6,
  HOST_ERROR: 7,
  HOST_INVALID: 8,
  HOST_DENIED: 9,
  HOST_PAUSE: 10,
  HOST_RESUME: 11,
  STOP: 12,
  CALL: 13,
  REFUSED: 14,
  LOG: 15,
  TRACE: 16,
  DONE: 17,
  REPLY_RESULT: 18,
  REPLY_ERROR: 19,
  HELPER_CATALOG: 20,
  HELPER_START: 21,
  HELPER_READY: 22,
} as const

export const Stop = {
  NONE: 0,
  TIMEOUT: 1,
  CPU_TIME: 2,
  ABORT: 3,
  MEMORY: 4,
  LIMIT: 5,
  ENGINE: 6,
  TOO_DEEP: 7,
} as const
export type StopReason = (typeof Stop)[keyof typeof Stop]

export const NO_TOOL = 0xffffffff
export const HELPER_SLOTS = 16
export const FRAME_HEADER_BYTES = 20

export interface Frame {
  type: number
  id: number
  detail: number
  text: string
}

export type FrameSink = (type: number, id: number, detail: number, text: string) => void

/** CM_PREVIEW_BYTES: how much of an oversized text the core is shown. */
export const PREVIEW_LENGTH = 1024

/** Passes a frame on, cutting its text short first when the core would refuse it for its size. */
export function sendCapped(sink: FrameSink, cap: number, type: number, id: number, text: string): void {
  if (text.length > Math.max(cap, PREVIEW_LENGTH)) sink(type, id, text.length, text.slice(0, PREVIEW_LENGTH))
  else sink(type, id, 0, text)
}

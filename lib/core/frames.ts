// Mirrors csrc/base/frame.h, which documents each frame's fields, and the lists of csrc/run/run.h.

export const FrameType = {
  GUEST_FACTS: 0,
  GUEST_CALL: 1,
  GUEST_RESULT: 2,
  GUEST_ERROR: 3,
  GUEST_LOG: 4,
  GUEST_WARN: 5,
  GUEST_TIMERS: 6,
  GUEST_CLOCK: 7,
  GUEST_IDLE: 8,
  GATE_COMPLAINT: 9,
  GATE_CALL: 10,
  GATE_REFUSAL: 11,
  GATE_SHAPES: 12,
  GATE_OVERSIZED: 13,
  GATE_RESULT: 14,
  GATE_FAILURE: 15,
  STOP: 16,
  EVENT_START: 17,
  EVENT_RESULT: 18,
  EVENT_ERROR: 19,
  EVENT_TIMER: 20,
  EVENT_CLOCK: 21,
  EVENT_SYNC: 22,
  HOST_ATTACH: 23,
  HOST_TICK: 24,
  HOST_WAIT: 25,
  HOST_START: 26,
  HOST_RETURNED: 27,
  HOST_RESULT: 28,
  HOST_ERROR: 29,
  HOST_INVALID: 30,
  HOST_DENIED: 31,
  HOST_PENDING: 32,
  HOST_FORGET: 33,
  HOST_DESCRIBE: 34,
  HOST_HISTORY: 35,
  HOST_NOTE: 36,
  HOST_FLUSH: 37,
  HOST_COMMITTED: 38,
  HOST_FAILURE: 39,
  RUN_IDENTITY: 40,
  RUN_CALL: 41,
  RUN_MAY_START: 42,
  RUN_BACKLOG: 43,
  RUN_WAKE: 44,
  RUN_UNSAVED: 45,
  RUN_CHUNK: 46,
  RUN_DESCRIPTION: 47,
  RUN_FORGOT: 48,
  RUN_SKIPPED: 49,
  RUN_SETTLED: 50,
  RUN_LOG: 51,
  RUN_RELEASE: 52,
  RUN_TRACE: 53,
  RUN_DONE: 54,
  HELPER_CATALOG: 55,
  HELPER_START: 56,
  HELPER_READY: 57,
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
  BUSY: 8,
} as const
export type StopReason = (typeof Stop)[keyof typeof Stop]

export const Wait = {
  NONE: 0,
  PERSON: 1,
  RATE: 2,
  SERIAL: 3,
  CONCURRENCY: 4,
  RETRY: 5,
  QUEUE: 6,
  SANDBOX: 7,
  CHECK: 8,
} as const
export const Start = { NEVER: 0, GO: 1, LATER: 2 } as const
export const Mark = { RAW: 1, APPROVED: 2, BEHIND_PENDING: 4 } as const
export const CALL_STATUSES = [
  'skipped',
  'aborted',
  'ok',
  'error',
  'invalid',
  'denied',
  'not-allowed',
] as const

export const isEvent = (type: number): boolean =>
  type >= FrameType.EVENT_START && type <= FrameType.EVENT_SYNC
export const isLastOfGate = (type: number): boolean =>
  type === FrameType.GATE_RESULT || type === FrameType.GATE_FAILURE

export const HELPER_SLOTS = 16
export const HELPER_SEATS = 4096

export interface Frame {
  type: number
  id: number
  detail: number
  text: string
}

export type FrameSink = (type: number, id: number, detail: number, text: string) => void

/** CM_PREVIEW_BYTES: how much of an oversized text the core is shown. */
export const PREVIEW_LENGTH = 1024
/** CM_MAX_BACKLOG_BYTES. */
export const MAX_BACKLOG_BYTES = 4 << 20

/** Passes a frame on, cutting its text short first when the core would refuse it for its size. */
export function sendCapped<Answer>(
  sink: (...frame: Parameters<FrameSink>) => Answer,
  cap: number,
  ...[type, id, detail, text]: Parameters<FrameSink>
): Answer {
  if (text.length <= Math.max(cap, PREVIEW_LENGTH)) return sink(type, id, detail, text)
  return sink(type, id, type === FrameType.STOP ? detail : text.length, text.slice(0, PREVIEW_LENGTH))
}

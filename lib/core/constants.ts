// Made by the build from the headers in csrc/, which document it all: base/frame.h, base/settings.h, record/call.h, record/messages.h, record/record.h, run/run.h.

export const FrameType = {
  GUEST_FACTS: 0,
  GUEST_CALL: 1,
  GUEST_RESULT: 2,
  GUEST_ERROR: 3,
  GUEST_LOG: 4,
  GUEST_WARN: 5,
  GUEST_TIMERS: 6,
  GUEST_CLOCK: 7,
  GUEST_SPELT: 8,
  GUEST_IDLE: 9,
  GATE_COMPLAINT: 10,
  GATE_CALL: 11,
  GATE_CALLS: 12,
  GATE_REFUSAL: 13,
  GATE_SHAPES: 14,
  GATE_OVERSIZED: 15,
  GATE_RESULT: 16,
  GATE_FAILURE: 17,
  STOP: 18,
  EVENT_START: 19,
  EVENT_RESULT: 20,
  EVENT_ERROR: 21,
  EVENT_TIMER: 22,
  EVENT_CLOCK: 23,
  EVENT_SYNC: 24,
  HELPER_CATALOG: 25,
  HELPER_START: 26,
  HELPER_READY: 27,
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

export const Status = {
  SKIPPED: 0,
  ABORTED: 1,
  OK: 2,
  ERROR: 3,
  INVALID: 4,
  DENIED: 5,
  NOT_ALLOWED: 6,
} as const

export const Need = {
  NONE: 0,
  APPROVAL: 1,
  POLICY: 2,
  OWN_APPROVAL: 3,
} as const

export const Message = {
  SIGNAL: 0,
  END: 1,
} as const

export const Notice = {
  CALL: 0,
  IDENTIFY: 1,
  NEEDS_LEDGER: 2,
  MAY_START: 3,
  BACKLOG: 4,
  TICK: 5,
  UNSAVED: 6,
  FORGOT: 7,
  DORMANT: 8,
  WAKE: 9,
  UNATTENDED: 10,
  SKIPPED: 11,
  SETTLED: 12,
  LOG: 13,
  RELEASE: 14,
  ENDED: 15,
} as const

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
  TOOL: 9,
  TIMER: 10,
  STORE: 11,
} as const

export const Sequel = {
  RETRY: 0,
  RESUME: 1,
  RESTART: 2,
} as const

export const Clearance = {
  SETTLED: 0,
  GO: 1,
  ASK: 2,
  DENIED: 3,
} as const

export const Start = {
  NEVER: 0,
  GO: 1,
  LATER: 2,
} as const

export const Feature = {
  REPORTS_EVENTS: 1,
  TRACES_ORIGINS: 2,
  KEEPS_RECORD: 4,
  HAS_STORE: 8,
  SAVES_RESULT: 16,
  HAS_LEDGER: 32,
  GOES_DORMANT: 64,
  HOLDS_WRITES: 128,
  HAS_STAND_INS: 256,
} as const

export const Check = {
  ARGUMENTS: 1,
  ARGUMENTS_STRICTLY: 2,
  TEXT: 4,
  FIELDS: 8,
  SHAPES: 16,
  LEARN: 32,
} as const

export const Effect = {
  NONE: 0,
  UNKNOWN: 1,
  DONE: 2,
  FAILED: 3,
  REFUSED: 4,
} as const

export const Mark = {
  RAW: 1,
  WRITE: 2,
  KEEPS_ID: 4,
  NEEDS_CLEARANCE: 8,
} as const

export const PREVIEW_BYTES = 1024
export const MAX_BACKLOG_BYTES = 4194304
export const HELPER_SLOTS = 16
export const HELPER_SEATS = 4096
export const MARKS_END = 16
export const FIRST_NOTICE = 256

export const CALL_STATUSES = ["skipped","aborted","ok","error","invalid","denied","not-allowed"] as const

export const SETTING_NAMES = ["timeoutMs","cpuTimeMs","memoryBytes","maxProgramBytes","maxCalls","maxConcurrentCalls","maxLogLines","maxLogBytes","maxArgumentBytes","maxToolResultBytes","maxResultBytes","maxDepth","maxImageBytes","maxJournalBytes","maxValueBytes","programBytes","spentUs","epochMs","dormantAfterMs","jobMs","features","checks"] as const

export interface RunFunctions {
  begin(runId: string, program: string): void
  load(sequel: number, attemptCount: number, journal: string): void
  permit(repeats: boolean, name: string): void
  addEarlier(evenIfFinished: boolean, journal: string): void
  openLedger(): void
  identify(id: number, identity: string): void
  attach(start: string): void
  detach(): void
  yield(): void
  receive(type: number, id: number, detail: number, text: string): void
  tick(): void
  callId(id: number): string
  wait(id: number, wait: number): void
  label(id: number, labels: string): void
  steering(id: number, json: string): string
  shown(id: number): string
  clear(id: number, need: number, shown: string): number
  decide(id: number, decision: string): void
  postpone(id: number): void
  start(id: number): number
  returned(id: number): void
  reply(id: number, effect: number, json: string): void
  replyTooLarge(id: number, bytes: number): void
  reject(id: number, effect: number, error: string): void
  refuse(id: number, status: number, message: string): void
  labels(): string
  origins(json: string): string
  writesFrom(first: number): string
  stop(stop: number, cause: string): void
  fail(error: string): void
  interrupt(cause: string): void
  drain(graceMs: number, cause: string): void
  letGo(error: string): void
  unattend(): void
  readMessages(journal: string): void
  progress(): string
  forget(): void
  setTerms(terms: string): void
  chunk(): string
  committed(): void
  lateChunk(): string
  log(entry: string): void
  warn(warning: string): void
  remark(remark: string): void
  noteSavedResult(key: string, problem: string): void
  noteUnsaved(name: string, message: string): void
  outcome(): string
  summary(): string
  trace(): string
}

export const RUN_FUNCTIONS = {
  begin: ['cm_run_begin', 'void'],
  load: ['cm_run_load', 'void'],
  permit: ['cm_run_permit', 'void'],
  addEarlier: ['cm_run_add_earlier', 'void'],
  openLedger: ['cm_run_open_ledger', 'void'],
  identify: ['cm_run_identify', 'void'],
  attach: ['cm_run_attach', 'void'],
  detach: ['cm_run_detach', 'void'],
  yield: ['cm_run_yield', 'void'],
  receive: ['cm_run_receive', 'void'],
  tick: ['cm_run_tick', 'void'],
  callId: ['cm_run_call_id', 'string'],
  wait: ['cm_run_wait', 'void'],
  label: ['cm_run_label', 'void'],
  steering: ['cm_run_steering', 'string'],
  shown: ['cm_run_shown', 'string'],
  clear: ['cm_run_clear', 'number'],
  decide: ['cm_run_decide', 'void'],
  postpone: ['cm_run_postpone', 'void'],
  start: ['cm_run_start', 'number'],
  returned: ['cm_run_returned', 'void'],
  reply: ['cm_run_reply', 'void'],
  replyTooLarge: ['cm_run_reply_too_large', 'void'],
  reject: ['cm_run_reject', 'void'],
  refuse: ['cm_run_refuse', 'void'],
  labels: ['cm_run_labels', 'string'],
  origins: ['cm_run_origins', 'string'],
  writesFrom: ['cm_run_writes_from', 'string'],
  stop: ['cm_run_stop', 'void'],
  fail: ['cm_run_fail', 'void'],
  interrupt: ['cm_run_interrupt', 'void'],
  drain: ['cm_run_drain', 'void'],
  letGo: ['cm_run_let_go', 'void'],
  unattend: ['cm_run_unattend', 'void'],
  readMessages: ['cm_run_read_messages', 'void'],
  progress: ['cm_run_progress', 'string'],
  forget: ['cm_run_forget', 'void'],
  setTerms: ['cm_run_set_terms', 'void'],
  chunk: ['cm_run_chunk', 'string'],
  committed: ['cm_run_committed', 'void'],
  lateChunk: ['cm_run_late_chunk', 'string'],
  log: ['cm_run_log', 'void'],
  warn: ['cm_run_warn', 'void'],
  remark: ['cm_run_remark', 'void'],
  noteSavedResult: ['cm_run_note_saved_result', 'void'],
  noteUnsaved: ['cm_run_note_unsaved', 'void'],
  outcome: ['cm_run_outcome', 'string'],
  summary: ['cm_run_summary', 'string'],
  trace: ['cm_run_trace', 'string'],
} as const

// What a worker and its host tell each other through shared memory, since a worker that computes gets no messages.
import { MAX_BACKLOG_BYTES } from '../../core/frames.js'

/** The length of the frames that the worker has posted and the host has not read. */
const BACKLOG = 0
const IS_AWAKE = 1
/** The milliseconds for which the worker is to sleep, as it is another's turn on the cores. */
const HOLD = 2
/** Never changes. A worker that is held sleeps on it. */
const BELL = 3

/** None on a page that is not cross-origin isolated. */
export const newSeatMemory = (): SharedArrayBuffer | undefined =>
  typeof SharedArrayBuffer === 'undefined' ? undefined : new SharedArrayBuffer(16)

export class Seat {
  private readonly words: Int32Array

  constructor(memory: SharedArrayBuffer) {
    this.words = new Int32Array(memory)
  }

  get isAwake(): boolean {
    return Atomics.load(this.words, IS_AWAKE) === 1
  }

  set isAwake(isAwake: boolean) {
    Atomics.store(this.words, IS_AWAKE, Number(isAwake))
  }

  get isHeld(): boolean {
    return Atomics.load(this.words, HOLD) > 0
  }

  notePosted(text: string): void {
    Atomics.add(this.words, BACKLOG, text.length)
  }

  noteRead(text: string): void {
    if (Atomics.sub(this.words, BACKLOG, text.length) > MAX_BACKLOG_BYTES) Atomics.notify(this.words, BACKLOG)
  }

  /** 0 lets the worker go on. */
  hold(ms: number): void {
    Atomics.store(this.words, HOLD, ms)
    if (ms === 0) Atomics.notify(this.words, BELL)
  }

  /** Blocks the worker. */
  waitForRoom(): void {
    for (let length; (length = Atomics.load(this.words, BACKLOG)) > MAX_BACKLOG_BYTES;)
      Atomics.wait(this.words, BACKLOG, length)
  }

  /** Blocks the worker. */
  sitOutHold(): void {
    for (let ms; (ms = Atomics.exchange(this.words, HOLD, 0)) > 0;) Atomics.wait(this.words, BELL, 0, ms)
  }
}

// The length of the frames that a worker has posted and its host has not read. A worker that computes gets no
// messages, so the two count in shared memory.
import { MAX_BACKLOG_BYTES } from '../../core/frames.js'

export type Backlog = Int32Array

/** None on a page that is not cross-origin isolated. */
export const newBacklog = (): Backlog | undefined =>
  typeof SharedArrayBuffer === 'undefined' ? undefined : new Int32Array(new SharedArrayBuffer(4))

export function notePosted(backlog: Backlog, text: string): void {
  Atomics.add(backlog, 0, text.length)
}

export function noteRead(backlog: Backlog, text: string): void {
  if (Atomics.sub(backlog, 0, text.length) > MAX_BACKLOG_BYTES) Atomics.notify(backlog, 0)
}

/** Blocks the worker. */
export function waitForRoom(backlog: Backlog): void {
  for (let length; (length = Atomics.load(backlog, 0)) > MAX_BACKLOG_BYTES;) Atomics.wait(backlog, 0, length)
}

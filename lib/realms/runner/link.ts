import { Buffer } from 'node:buffer'
import { writeSync } from 'node:fs'
import process from 'node:process'
import { killTree, ownGroupLeader, signal } from '../../base/process-tree.js'
import { encodeFrame } from './protocol.js'

const STDOUT = 1
const { wait } = Atomics
const neverSet = new Int32Array(new SharedArrayBuffer(4))

/** A runner thread's way to the host, and out. */
export class HostLink {
  private readonly leader: number | undefined

  constructor(private readonly token: string) {
    this.leader = ownGroupLeader(token)
  }

  /** Synchronous, so that what was sent before an endless loop arrives, and a flood waits for the host. */
  send(type: number, id: number, detail: number, text: string): void {
    encodeFrame(this.token, { type, id, detail, text }, this.write)
  }

  /** Sends the run's last frame. Nothing of the program runs after it. */
  finish(type: number, detail: number, text: string): void {
    this.send(type, 0, detail, text)
    this.die()
  }

  /** Kills what the program has started. */
  killOthers(): void {
    killTree(this.leader ?? process.pid)
  }

  die(): void {
    this.killOthers()
    if (this.leader !== undefined) signal(-this.leader, 'SIGKILL')
    signal(process.pid, 'SIGKILL')
    // A container's first process ignores its own signals.
    process.exit(1)
  }

  private readonly write = (piece: string): void => {
    const bytes = Buffer.from(piece, 'latin1')
    for (let written = 0; written < bytes.length;) {
      try {
        written += writeSync(STDOUT, bytes, written, bytes.length - written, null)
      } catch (error) {
        // Node makes a pipe non-blocking once process.stdout is touched. Any other error means that the host is gone.
        if ((error as NodeJS.ErrnoException).code === 'EAGAIN') wait(neverSet, 0, 0, 1)
        else this.die()
      }
    }
  }
}

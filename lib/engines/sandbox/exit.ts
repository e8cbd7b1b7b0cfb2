// Explains a runner that ended before its run did.
import { Stop, type StopReason } from '../../core/frames.js'

const TAIL_LENGTH = 1_000
const OUT_OF_MEMORY =
  /heap out of memory|process out of memory|Fatal JavaScript (out of memory|invalid size error)/i
/** The shells' codes for an unknown command: sh, then cmd.exe. */
const NOT_FOUND = [127, 9009]
const KILLED = 128 + 9

/** Keeps the end of a runner's stderr, and whether V8 reported its death there. */
export class ExitReport {
  private tail = ''
  private outOfMemory = false

  readonly addStderr = (chunk: string): void => {
    const text = this.tail + chunk
    // Looked for as it passes, since a long native stack follows it.
    this.outOfMemory ||= OUT_OF_MEMORY.test(text)
    this.tail = text.slice(-TAIL_LENGTH)
  }

  explain(exitCode: number): [StopReason, string] {
    if (this.outOfMemory && exitCode !== 0) return [Stop.MEMORY, '']
    const tail = this.tail.trim()
    return [Stop.ENGINE, `${describeExit(exitCode)}${tail && ` Its stderr ends: ${tail}`}`]
  }
}

function describeExit(code: number): string {
  const exited = `the sandbox's node exited with code ${code} before the program returned.`
  if (NOT_FOUND.includes(code)) return `${exited} The sandbox needs Node 20 or later as "node" on its PATH.`
  if (code === KILLED)
    return `${exited} It was killed, perhaps because the sandbox was stopped or ran out of memory.`
  if (code >= 128 || code < 0) return `${exited} It crashed or was killed.`
  return `${exited} End a program with return or throw, never with process.exit().`
}

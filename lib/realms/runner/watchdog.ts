// The runner's second thread, which stays responsive whatever the program does. It reads the host's frames,
// measures CPU time and memory, and ends the process tree when told to or when the host is gone.
import { createReadStream } from 'node:fs'
import { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { parentPort, workerData } from 'node:worker_threads'
import { MIB } from '../../base/limits.js'
import { FrameType, Stop } from '../../core/frames.js'
import { HostLink } from './link.js'
import { FrameDecoder, HEARTBEAT, type WatchSetup } from './protocol.js'

const STDIN = 0
const TICK_MS = 20
/** About what a tick itself costs. It must not add up while a person takes an hour to approve a call. */
const TICK_CPU_MS = 1

function openInput(): Readable {
  try {
    return new Socket({ fd: STDIN, readable: true, writable: false })
  } catch {
    // Neither a pipe nor a socket.
    return createReadStream('', { fd: STDIN })
  }
}

function processCpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

export default function watch(): void {
  const { token, cpuTimeMs, memoryBytes, leaseMs } = workerData as WatchSetup
  const link = new HostLink(token)
  const die = (): void => link.die()
  const lease = leaseMs > 0 ? setTimeout(die, leaseMs) : undefined

  const decoder = new FrameDecoder(token, () => Infinity)
  const input = openInput().setEncoding('latin1').on('end', die).on('error', die)
  input.on('data', (chunk: string) => {
    lease?.refresh()
    for (const frame of decoder.decode(chunk)) {
      if (frame.type === FrameType.STOP) die()
      else if (frame.type !== HEARTBEAT) parentPort?.postMessage(frame)
    }
  })

  // V8 enforces the limit on its heap. This catches the rest, with room for garbage and the young generation.
  const maxResidentBytes = process.memoryUsage.rss() + memoryBytes * 1.5 + 64 * MIB
  let last = { cpuMs: processCpuMs(), at: performance.now() }
  let usedMs = 0
  setInterval(() => {
    const now = { cpuMs: processCpuMs(), at: performance.now() }
    // At most one core's worth: the collector's threads do not count in the other engines either.
    usedMs += Math.max(0, Math.min(now.cpuMs - last.cpuMs - TICK_CPU_MS, now.at - last.at))
    last = now
    if (usedMs >= cpuTimeMs) link.finish(FrameType.STOP, Stop.CPU_TIME, '')
    if (process.memoryUsage.rss() > maxResidentBytes) link.finish(FrameType.STOP, Stop.MEMORY, '')
  }, TICK_MS)
}

import { Buffer } from 'node:buffer'
import { performance } from 'node:perf_hooks'
import { runInThisContext } from 'node:vm'
import { FrameType } from '../../core/frames.js'
import type { GuestPort } from '../guest/contract.js'
import type { Link } from './link.js'
import { PREVIEW_LENGTH, type RunnerSetup } from './protocol.js'

export interface PortEvents {
  onCall(): void
  /** The guest reads the clock whenever the program sets a timer. */
  onClockRead(): void
}

const { byteLength } = Buffer
const now = performance.now.bind(performance)

/** The guest's requests, as frames. Cutting and counting here only spare the host; the core decides. */
export function createPort(setup: RunnerSetup, link: Link, events: PortEvents): GuestPort {
  const isTool = { __proto__: null } as Record<string, unknown>
  for (const name of setup.toolNames) isTool[name] = true
  let logLines = 0
  let logBytes = 0

  /** Returns the text's size, or a lower bound. */
  function send(type: number, id: number, text: string): number {
    const cap = setup.textCaps[type] ?? 0
    const size = text.length > cap ? text.length : byteLength(text)
    if (size > cap) link.send(type, id, size, text.slice(0, PREVIEW_LENGTH))
    else link.send(type, id, 0, text)
    return size
  }

  function finish(type: number, text: string): void {
    send(type, 0, text)
    link.die()
  }

  return {
    call(id, name, argumentsJson) {
      events.onCall()
      send(FrameType.GUEST_CALL, id, `${name}\n${argumentsJson}`)
    },
    log(entry) {
      logBytes += send(FrameType.GUEST_LOG, 0, entry)
      // The entry that overflows is still sent: from it the core learns that the log was cut.
      return ++logLines <= setup.maxLogLines && logBytes <= setup.maxLogBytes
    },
    warn: (warning) => void send(FrameType.GUEST_WARN, 0, warning),
    succeed: (resultJson) => finish(FrameType.GUEST_RESULT, resultJson),
    fail: (failureJson) => finish(FrameType.GUEST_ERROR, failureJson),
    stop: (reason, cause) => link.finish(FrameType.STOP, reason, cause.slice(0, PREVIEW_LENGTH)),
    hasTool: (name) => isTool[name] === true,
    toolNames: () => setup.toolNames.slice(),
    load: (module) => runInThisContext(setup.guestModules[module] ?? '', { filename: module }) as unknown,
    now() {
      events.onClockRead()
      return now()
    },
    random: () => crypto.getRandomValues(new Uint32Array(1))[0] ?? 0,
  }
}

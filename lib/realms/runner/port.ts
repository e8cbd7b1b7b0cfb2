import { Buffer } from 'node:buffer'
import { performance } from 'node:perf_hooks'
import { runInThisContext } from 'node:vm'
import { type Frame, type FrameSink, FrameType, sendCapped } from '../../core/frames.js'
import type { GuestPort } from '../guest/contract.js'
import type { Clock } from '../guest/module-types.js'
import type { HostLink } from './link.js'
import type { RunnerSetup } from './protocol.js'

export interface RunnerPort extends GuestPort {
  receive(event: Frame): void
  /** None of Node's own I/O is under way. */
  isStalled: boolean
  /** A replay waits for Node's own I/O. */
  readonly isHolding: boolean
}

const { byteLength } = Buffer
const now = performance.now.bind(performance)

/**
 * The guest's requests, as frames. Cutting and counting here only spare the host; the core decides.
 *
 * Here a turn may go on after an `import()` or a file's read, while a replay's events are all there at once. So each
 * call and timer reads the recorded clock, and the next event is held until the turn has made all its readings again.
 */
export function createPort(setup: RunnerSetup, link: HostLink, wake: () => void): RunnerPort {
  const isTool = { __proto__: null } as Record<string, unknown>
  for (const name of setup.toolNames) isTool[name] = true
  const events = { __proto__: null } as Record<number, Frame | undefined>
  let received = 0
  let taken = 0
  let clock: Clock | undefined
  let logLines = 0
  let logBytes = 0
  const write: FrameSink = (type, id, detail, text) => link.send(type, id, detail, text)

  return {
    isStalled: false,
    get isHolding() {
      return !this.isStalled && clock?.isBehind() === true
    },
    follow: (recorded) => void (clock = recorded),
    send(type, id, detail, text) {
      if (type === FrameType.GUEST_CALL || type === FrameType.GUEST_TIMERS) {
        clock?.read()
        clock?.flush()
      }
      sendCapped(write, setup.textCaps[type] ?? 0, type, id, detail, text)
      if (type === FrameType.GUEST_RESULT || type === FrameType.GUEST_ERROR || type === FrameType.STOP)
        link.die()
      if (type === FrameType.GUEST_CALL) wake()
      if (type !== FrameType.GUEST_LOG) return
      logLines++
      logBytes += byteLength(text)
    },
    // The entry that overflows is still sent: from it the core learns that the log was cut.
    hasRoomForLogs: () => logLines <= setup.maxLogLines && logBytes <= setup.maxLogBytes,
    receive(event) {
      events[received++] = event
      wake()
    },
    nextEvent() {
      const event = events[taken]
      if (event === undefined || this.isHolding) return undefined
      delete events[taken++]
      return [event.type, event.id, event.detail, event.text]
    },
    wake,
    hasTool: (name) => isTool[name] === true,
    toolNames: () => setup.toolNames.slice(),
    load: (module) => runInThisContext(setup.guestModules[module] ?? '', { filename: module }) as unknown,
    now,
  }
}

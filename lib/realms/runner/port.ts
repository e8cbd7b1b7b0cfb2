import { Buffer } from 'node:buffer'
import { performance } from 'node:perf_hooks'
import { runInThisContext } from 'node:vm'
import { type Frame, type FrameSink, FrameType, sendCapped } from '../../core/frames.js'
import type { GuestPort } from '../guest/contract.js'
import type { Link } from './link.js'
import type { RunnerSetup } from './protocol.js'

export interface RunnerPort extends GuestPort {
  receive(event: Frame): void
}

const { byteLength } = Buffer
const now = performance.now.bind(performance)

/** The guest's requests, as frames. Cutting and counting here only spare the host; the core decides. */
export function createPort(setup: RunnerSetup, link: Link, wake: () => void): RunnerPort {
  const isTool = { __proto__: null } as Record<string, unknown>
  for (const name of setup.toolNames) isTool[name] = true
  const events = { __proto__: null } as Record<number, Frame | undefined>
  let received = 0
  let taken = 0
  let logLines = 0
  let logBytes = 0
  const write: FrameSink = (type, id, detail, text) => link.send(type, id, detail, text)

  return {
    send(type, id, detail, text) {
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
      if (event === undefined) return undefined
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

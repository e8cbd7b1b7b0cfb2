// The host's own record of a run, for when the core that kept the real one has been killed.
import type { CallCount, CallStatus, TracedCall } from '../base/outcome.js'
import type { Catalog } from '../core/catalog.js'
import { FrameType } from '../core/frames.js'

const STATUS_OF_REPLY: Record<number, CallStatus | undefined> = {
  [FrameType.HOST_RESULT]: 'ok',
  [FrameType.HOST_ERROR]: 'error',
  [FrameType.HOST_INVALID]: 'invalid',
  [FrameType.HOST_DENIED]: 'denied',
}

/** As many as the core lists. */
const MAX_COUNTED_KINDS = 50

export class CallLedger {
  readonly logs: string[] = []
  private readonly calls = new Map<number, TracedCall>()

  constructor(
    private readonly catalog: Catalog,
    private readonly elapsedMs: () => number,
  ) {}

  /** A frame in either direction. Sizes count UTF-16 units, which is close enough for a lost run. */
  note(type: number, id: number, detail: number, text: string): void {
    const call = this.calls.get(id)
    const status = STATUS_OF_REPLY[type]
    if (type === FrameType.LOG) {
      this.logs.push(text)
    } else if (type === FrameType.CALL) {
      this.open(id, this.catalog.tools[detail]?.id ?? '', text.length, 'aborted')
    } else if (type === FrameType.REFUSED) {
      if (call) call.status = 'error'
      else
        this.open(
          id,
          (JSON.parse(text) as CallCount).tool,
          0,
          this.catalog.tools[detail] ? 'invalid' : 'not-allowed',
        )
    } else if (status && call) {
      call.status = status
      call.durationMs = this.elapsedMs() - call.startMs
      if (status === 'ok') call.resultBytes = text.length
    }
  }

  traced(): TracedCall[] {
    return [...this.calls.values()].map((call) =>
      call.status === 'aborted' ? { ...call, durationMs: this.elapsedMs() - call.startMs } : call,
    )
  }

  counted(): CallCount[] {
    const counts = new Map<string, CallCount>()
    for (const { tool, status } of this.calls.values()) {
      const key = `${status} ${tool}`
      counts.set(key, { tool, status, count: (counts.get(key)?.count ?? 0) + 1 })
    }
    return [...counts.values()].slice(0, MAX_COUNTED_KINDS)
  }

  private open(id: number, tool: string, argumentBytes: number, status: CallStatus): void {
    this.calls.set(id, {
      id,
      tool,
      startMs: this.elapsedMs(),
      durationMs: 0,
      argumentBytes,
      resultBytes: 0,
      status,
    })
  }
}

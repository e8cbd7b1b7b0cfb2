// One call on the host: the tool's own validator, approval, its serial group, its pacing, the core's leave,
// and the tool.
import { isThenable, namedError } from '../base/objects.js'
import { FrameType, Start, Wait } from '../core/frames.js'
import { CALL_SCOPE, type CallScope } from '../tools/host-tool.js'
import { NoMoreAttempts, type PacedCall } from '../tools/pacing/index.js'
import type { ToolContext } from '../tools/types.js'
import type { Calls } from './calls.js'
import type { CallWatch } from './observe/watcher.js'
import type { Member } from './plan.js'
import type { Run } from './run.js'
import { inSerialGroup } from './serial-groups.js'

const PACING_WAITS = { rate: Wait.RATE, concurrency: Wait.CONCURRENCY, retry: Wait.RETRY }

export class Call implements CallScope, PacedCall {
  readonly callId: string
  /** Those who trace it. */
  watches: CallWatch[] | undefined
  /** Set while the core has said "later". */
  onMayStart: (() => void) | undefined
  hasReturned = false
  private readonly run: Run
  private madeContext: ToolContext | undefined
  private openQuestions = 0
  private hasStarted = false

  constructor(
    private readonly owner: Calls,
    readonly member: Member,
    readonly id: number,
    readonly args: unknown,
    readonly raw: boolean,
  ) {
    this.run = owner.run
    this.callId = `${this.run.id}-${id}`
  }

  get context(): ToolContext {
    if (this.madeContext) return this.madeContext
    const codeMode = Object.defineProperty({ runId: this.run.id, callId: this.callId }, CALL_SCOPE, {
      value: this,
    })
    this.madeContext = { ...this.owner.context, codeMode }
    for (const { context } of this.watches ?? []) Object.assign(this.madeContext, context)
    return this.madeContext
  }

  get maxReplyBytes(): number {
    return this.run.request.limits.maxToolResultBytes
  }

  get signal(): AbortSignal {
    return this.run.signal.signal
  }

  get timeoutMs(): number {
    return this.run.request.timeout
  }

  waitsFor(what: keyof typeof PACING_WAITS | undefined): void {
    this.tell(FrameType.HOST_WAIT, what ? PACING_WAITS[what] : Wait.NONE)
  }

  readonly warn = (warning: string): void => this.run.warn(warning)

  returned(): void {
    if (!this.hasReturned) this.tell(FrameType.HOST_RETURNED)
    this.hasReturned = true
  }

  async whileAsking<Answer>(ask: () => Answer | Promise<Answer>): Promise<Answer> {
    if (this.openQuestions++ === 0) this.tell(FrameType.HOST_WAIT, Wait.PERSON)
    this.owner.countAsking(1)
    try {
      return await ask()
    } finally {
      this.owner.countAsking(-1)
      if (--this.openQuestions === 0) this.tell(FrameType.HOST_WAIT, Wait.NONE)
    }
  }

  /** Gives the reply, or a promise of it. A tool that needs no waiting is called at once. */
  perform(): unknown {
    let perform = (): unknown => {
      const { tool, serialGroup } = this.member
      const input = tool.parse ? tool.parse(this.args) : this.args
      return tool.needsApproval || serialGroup || isThenable(input)
        ? this.performAfterWaits(input)
        : this.pace(input)
    }
    for (const { around } of this.watches ?? []) {
      const inner = perform
      if (around) perform = () => around(inner)
    }
    return perform()
  }

  private async performAfterWaits(parsed: unknown): Promise<unknown> {
    const { tool, serialGroup } = this.member
    const input = isThenable(parsed) ? await parsed : parsed
    if (tool.needsApproval && (await tool.needsApproval(input, this)))
      await this.owner.approvals.get(this, input)
    if (!serialGroup) return this.pace(input)
    const holder = {
      signal: this.signal,
      timeoutMs: this.timeoutMs,
      onWait: (waits: boolean) => this.tell(FrameType.HOST_WAIT, waits ? Wait.SERIAL : Wait.NONE),
    }
    return inSerialGroup(serialGroup, holder, () => this.pace(input))
  }

  private pace(input: unknown): unknown {
    const { pacing } = this.member
    return pacing ? pacing.run(() => this.start(input), this) : this.start(input)
  }

  /** Nothing may come between the core's leave and the tool, or the record would not be true. */
  private start(input: unknown): unknown {
    const answer = this.tell(FrameType.HOST_START)
    if (answer === Start.GO) {
      this.hasStarted = true
      return this.member.tool.execute(input, this)
    }
    // At once, as a run that is ending may wait to hear how its writes went.
    if (this.hasStarted) throw new NoMoreAttempts()
    if (answer === Start.NEVER) return this.untilRunEnds()
    return this.untilRunEnds(true).then(() => this.start(input))
  }

  /** Rejects once the core has written the call off, unless it `mayStart` before that. */
  private untilRunEnds(mayStart = false): Promise<void> {
    const { signal } = this
    return new Promise((resolve, reject) => {
      const giveUp = (): void =>
        reject(namedError('AbortError', `${this.member.id} did not run: the run had ended`))
      if (signal.aborted) return giveUp()
      signal.addEventListener('abort', giveUp)
      if (mayStart) this.onMayStart = () => resolve(signal.removeEventListener('abort', giveUp))
    })
  }

  /** A tool may keep its scope and use it after its call has been answered. */
  private tell(type: number, detail = 0): number {
    return this.owner.isOpen(this) ? this.run.feed(type, this.id, detail, '') : Start.NEVER
  }
}

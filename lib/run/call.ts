// One call on the host: the tool's own validator, approval, its pacing, the core's leave,
// and the tool.
import { isThenable, namedError } from '../base/objects.js'
import { FrameType, Mark, Start, Wait } from '../core/frames.js'
import { CALL_SCOPE, type CallScope } from '../tools/host-tool.js'
import { NoMoreAttempts, type PacedCall } from '../tools/pacing/index.js'
import type { ToolContext } from '../tools/types.js'
import { Postponement } from './approvals.js'
import type { Caller } from './caller.js'
import type { Calls } from './calls.js'
import type { CallWatch } from './observe/watcher.js'
import type { Member } from './plan.js'
import type { Run } from './run.js'

const PACING_WAITS = {
  serial: Wait.SERIAL,
  rate: Wait.RATE,
  concurrency: Wait.CONCURRENCY,
  retry: Wait.RETRY,
}

/** See RUN_IDENTITY. */
export interface Identity {
  serial: number
  /** `Mark` flags. */
  marks: number
}

export class Call implements CallScope, PacedCall {
  readonly callId: string
  readonly party = ''
  readonly sharedLimits = undefined
  /** Those who trace it. */
  watches: CallWatch[] | undefined
  /** Set while the core has said "later". */
  onMayStart: (() => void) | undefined
  hasStarted = false
  hasReturned = false
  private readonly run: Run
  private madeContext: ToolContext | undefined
  private openQuestions = 0

  constructor(
    private readonly owner: Calls,
    readonly member: Member,
    readonly id: number,
    readonly args: unknown,
    private readonly identity: Identity,
  ) {
    this.run = owner.run
    this.callId = `${this.run.journalId}-${identity.serial}`
  }

  get raw(): boolean {
    return this.has(Mark.RAW)
  }

  get caller(): Caller {
    return this.run.request.caller
  }

  get conversation(): string | undefined {
    return this.caller.conversation
  }

  get context(): ToolContext {
    if (this.madeContext) return this.madeContext
    const codeMode = Object.defineProperty({ runId: this.run.id, callId: this.callId }, CALL_SCOPE, {
      value: this,
    })
    this.madeContext = { ...this.owner.context }
    this.madeContext.codeMode = codeMode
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
      const { tool } = this.member
      const input = tool.parse ? tool.parse(this.args) : this.args
      const wasPending = this.run.request.keeper?.questions.has(this.callId)
      return tool.needsApproval || wasPending || this.has(Mark.BEHIND_PENDING) || isThenable(input)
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
    return this.pace((await this.cleared(isThenable(parsed) ? await parsed : parsed)).input)
  }

  /** Gives the input with which it may go ahead, wrapped, as that may have a `then` of its own. */
  private async cleared(input: unknown): Promise<{ input: unknown }> {
    const { approvals } = this.owner
    // Also for a call that has its decision, since it may refuse the call outright.
    const needsApproval = await this.member.tool.needsApproval?.(input, this)
    const question = this.run.request.keeper?.questions.get(this.callId)
    if (this.has(Mark.APPROVED)) return { input }
    if (question) return approvals.resume(this, input, question)
    if (needsApproval) await approvals.get(this, input)
    else if (this.has(Mark.BEHIND_PENDING)) throw new Postponement(false)
    return { input }
  }

  private has(mark: number): boolean {
    return (this.identity.marks & mark) !== 0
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

// One call on the host: the tool's own validator, the policy, approval, pacing, the core's leave to start, and the tool.
import { isThenable, namedError } from '../base/objects.js'
import { Mark, Need, Start, Wait } from '../core/constants.js'
import { CALL_SCOPE, type CallLabels, type CallScope } from '../tools/host-tool.js'
import { NoMoreAttempts, type PacedCall, type Party } from '../tools/pacing/index.js'
import type { SharedLimits } from '../stores/store.js'
import type { ToolContext } from '../tools/types.js'
import type { Caller } from './caller.js'
import type { Calls } from './calls.js'
import type { CallWatch } from './observe/watcher.js'
import type { Member } from './plan.js'
import type { Concern } from './policy.js'
import type { Run } from './run.js'

const PACING_WAITS = {
  serial: Wait.SERIAL,
  rate: Wait.RATE,
  concurrency: Wait.CONCURRENCY,
  retry: Wait.RETRY,
}

export class Call implements CallScope, PacedCall {
  readonly callId: string
  readonly run: Run
  /** Those who trace it. */
  watches: CallWatch[] | undefined
  /** Set while the core has said "later". */
  onMayStart: (() => void) | undefined
  /** Why it needs approval, if that is not its tool's own wish. */
  concern: Concern | undefined
  hasStarted = false
  hasReturned = false
  private madeContext: ToolContext | undefined
  private openQuestions = 0

  constructor(
    private readonly owner: Calls,
    readonly member: Member,
    readonly id: number,
    readonly args: unknown,
    serial: number,
    /** `Mark` flags. */
    private readonly marks: number,
  ) {
    this.run = owner.run
    this.callId = this.has(Mark.KEEPS_ID) ? this.run.core.callId(id) : `${this.run.journalId}-${serial}`
  }

  get isWrite(): boolean {
    return this.has(Mark.WRITE)
  }

  get party(): Party {
    return this.caller.ledgerKey
  }

  get sharedLimits(): SharedLimits | undefined {
    return this.run.request.keeper?.sharedLimits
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
    this.tellWait(what ? PACING_WAITS[what] : Wait.NONE)
  }

  readonly warn = (warning: string): void => this.run.warn(warning)

  warnAtEnd(key: string, warning: string | undefined): void {
    this.owner.warnAtEnd(key, warning)
  }

  get labels(): CallLabels {
    const { policy } = this.run
    return {
      ofRun: policy.met,
      ofConversation: () => (policy.isActive ? policy.conversationLabels() : Promise.resolve([])),
      add: (labels) => void (this.isOpen && policy.label(this, labels)),
    }
  }

  returned(): void {
    if (!this.hasReturned && this.isOpen) this.run.core.returned(this.id)
    this.hasReturned = true
  }

  async whileAsking<Answer>(ask: () => Answer | Promise<Answer>): Promise<Answer> {
    if (this.openQuestions++ === 0) this.tellWait(Wait.PERSON)
    try {
      return await ask()
    } finally {
      if (--this.openQuestions === 0) this.tellWait(Wait.NONE)
    }
  }

  /** Gives the reply, or a promise of it. A tool that needs no waiting is called at once. */
  perform(): unknown {
    let perform = (): unknown => {
      const { tool } = this.member
      const { policy } = this.run
      const isScreened = policy.isActive
      if (isScreened) this.concern = policy.steering(this)
      const input = tool.parse ? tool.parse(this.args) : this.args
      return isScreened || tool.needsApproval || this.has(Mark.NEEDS_CLEARANCE) || isThenable(input)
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
    const input = isThenable(parsed) ? await parsed : parsed
    const { policy } = this.run
    const ofPolicy = await policy.consult(this, input)
    this.concern ??= ofPolicy
    const cleared = await this.clear(input)
    await policy.remember(this)
    return this.pace(cleared.input)
  }

  private async clear(input: unknown): Promise<{ input: unknown }> {
    // Also for a call that has its decision, since it may refuse the call outright.
    const needsApproval = await this.member.tool.needsApproval?.(input, this)
    const need = this.concern?.need ?? (needsApproval ? Need.APPROVAL : Need.NONE)
    if (need === Need.NONE && !this.has(Mark.NEEDS_CLEARANCE)) return { input }
    return this.owner.approvals.clear(this, input, need)
  }

  private has(mark: number): boolean {
    return (this.marks & mark) !== 0
  }

  private pace(input: unknown): unknown {
    const { pacing } = this.member
    return pacing ? pacing.run((starting) => this.start(input, starting), this) : this.start(input)
  }

  /** Nothing may come between the core's leave and the tool, or the record would not be true. */
  private start(input: unknown, starting?: () => void): unknown {
    const answer = this.isOpen ? this.run.core.start(this.id) : Start.NEVER
    if (answer === Start.GO) {
      this.hasStarted = true
      starting?.()
      return this.member.tool.execute(input, this)
    }
    // At once, as a run that is ending may wait to hear how its writes went.
    if (this.hasStarted) throw new NoMoreAttempts()
    if (answer === Start.NEVER) return this.untilRunEnds()
    return this.untilRunEnds(true).then(() => this.start(input, starting))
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
  private get isOpen(): boolean {
    return this.owner.isOpen(this)
  }

  private tellWait(wait: number): void {
    if (this.isOpen) this.run.core.wait(this.id, wait)
  }
}

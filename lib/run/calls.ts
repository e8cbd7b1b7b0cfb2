// The calls of one run that are with the host, and what the core and they say to each other.
import { messageOf } from '../base/objects.js'
import { CALL_STATUSES, Effect, MARKS_END, Notice, Status, Stop } from '../core/constants.js'
import { CallRefusal } from '../tools/endings.js'
import { endingOf } from '../tools/signals.js'
import type { ToolContext } from '../tools/types.js'
import { read } from '../values/error-fields.js'
import { isInstance } from '../values/kinds.js'
import { serialize, ValueLimitError } from '../values/serialize.js'
import { Approvals, SettledByCore } from './approvals.js'
import { Call } from './call.js'
import { toolContext } from './context.js'
import { effectOfReply, errorInReply, failureOf } from './effects.js'
import type { Run } from './run.js'

const MAX_UINT32 = 2 ** 32 - 1

export class Calls {
  private readonly open = new Map<number, Call>()
  private sharedContext: ToolContext | undefined
  private madeApprovals: Approvals | undefined
  private lastWarnings: Map<string, string | undefined> | undefined
  private onSettled: (() => void) | undefined
  /** While the guest has much to read, replies wait here. */
  private backlog: (() => void)[] | undefined

  constructor(readonly run: Run) {}

  /** With a place for each call's `codeMode`, since V8 is slow to add a property to a copy. */
  get context(): ToolContext {
    return (this.sharedContext ??= {
      ...toolContext(this.run.request.caller.context, this.run.signal),
      codeMode: undefined,
    })
  }

  get approvals(): Approvals {
    return (this.madeApprovals ??= new Approvals(this.run))
  }

  /** A notice that is about calls. */
  take(notice: number, id: number, detail: number, serial: number, text: string): void {
    if (notice === Notice.CALL) this.perform(this.begin(id, detail, serial, text))
    else if (notice === Notice.MAY_START) this.open.get(id)?.onMayStart?.()
    else if (notice === Notice.IDENTIFY) this.identify(id, detail, text)
    else if (notice === Notice.BACKLOG) this.setBacklog(detail !== 0)
    else if (notice === Notice.SKIPPED) this.begin(id, detail, serial, text)
    else this.run.observation?.end(id, CALL_STATUSES[detail]!, text)
  }

  isOpen({ id }: Call): boolean {
    return this.open.has(id)
  }

  /** Resolves when no write is at work any more. */
  async writesSettled(): Promise<void> {
    while ([...this.open.values()].some((call) => call.hasStarted && call.isWrite))
      await new Promise<void>((resolve) => (this.onSettled = resolve))
  }

  warnAtEnd(key: string, warning: string | undefined): void {
    ;(this.lastWarnings ??= new Map()).set(key, warning)
  }

  addLastWarnings(): void {
    for (const warning of this.lastWarnings?.values() ?? []) if (warning) this.run.warn(warning)
  }

  /** A write whose identity is not known may be a repeat, so it must not start. */
  private identify(id: number, toolIndex: number, json: string): void {
    const member = this.run.plan.members[toolIndex]!
    let identity: string | undefined
    try {
      identity = serialize(member.identity!(JSON.parse(json)))
    } catch (thrown) {
      const message = `${member.id} did not run, as its identity() threw: ${messageOf(thrown)}`
      return this.run.fail({ name: 'ValidationError', message })
    }
    this.run.core.identify(id, identity === undefined || identity === 'null' ? '' : identity)
  }

  private begin(id: number, detail: number, serial: number, json: string): Call | undefined {
    const { run } = this
    const member = run.plan.members[Math.floor(detail / MARKS_END)]!
    let args: unknown
    try {
      args = JSON.parse(json)
    } catch (thrown) {
      return void run.stop(
        Stop.ENGINE,
        `it sent broken JSON as the arguments of ${member.id}: ${messageOf(thrown)}`,
      )
    }
    if (member.readArguments) args = member.readArguments(args)
    const call = new Call(this, member, id, args, serial, detail % MARKS_END)
    call.watches = run.observation?.begin({
      id,
      callId: call.callId,
      tool: member.id,
      description: member.description,
      args,
    })
    return call
  }

  private perform(call: Call | undefined): void {
    if (!call) return
    this.open.set(call.id, call)
    try {
      const reply = call.perform()
      if (typeof read(reply as object, 'then') !== 'function') return this.succeed(call, reply)
      Promise.resolve(reply).then(
        (value) => this.succeed(call, value),
        (thrown) => this.fail(call, thrown),
      )
    } catch (thrown) {
      this.fail(call, thrown)
    }
  }

  private setBacklog(backlogged: boolean): void {
    if (backlogged) return void (this.backlog ??= [])
    const held = this.backlog
    this.backlog = undefined
    // One at a time, since the core's answer to each may be another backlog.
    for (const reply of held ?? []) queueMicrotask(reply)
  }

  private succeed(call: Call, value: unknown): void {
    const { run } = this
    const error = errorInReply(call, value)
    if (error) return this.fail(call, error)
    const maxLength = call.maxReplyBytes
    run.observation?.noteResult(call.id, value)
    let json: string
    try {
      json = serialize(value, { subject: "a tool's reply", maxLength, warn: call.warn }) ?? ''
    } catch (thrown) {
      call.returned()
      if (!isInstance(thrown, ValueLimitError)) return this.fail(call, thrown)
      if (thrown.limit !== 'size')
        return this.endWith(call, thrown, () => run.stop(Stop.TOO_DEEP, "a tool's reply"))
      return this.answer(call, () => run.core.replyTooLarge(call.id, Math.min(maxLength + 1, MAX_UINT32)))
    }
    this.reply(call, effectOfReply(call, value), json)
  }

  private reply(call: Call, effect: number, json: string): void {
    const { run } = this
    if (this.backlog && effect === Effect.DONE) {
      call.returned()
      return void this.backlog.push(() => this.reply(call, effect, json))
    }
    this.open.delete(call.id)
    run.countInRecord(json)
    run.core.reply(call.id, effect, json)
    this.onSettled?.()
  }

  private fail(call: Call, thrown: unknown): void {
    const ending = endingOf(thrown, call)
    if (isInstance(thrown, SettledByCore)) {
      this.open.delete(call.id)
    } else if (isInstance(thrown, CallRefusal)) {
      this.run.policy.withdraw(call)
      const status = thrown.kind === 'invalid' ? Status.INVALID : Status.DENIED
      this.answer(call, () => this.run.core.refuse(call.id, status, thrown.message))
    } else if (ending) {
      const { name, message } = ending
      this.endWith(call, ending, () => this.run.fail({ name, message }))
    } else {
      this.reject(call, thrown)
    }
  }

  /** The record gets the call's end, and the program does not. */
  private endWith(call: Call, error: Error, end: () => void): void {
    this.run.detach()
    this.reject(call, error)
    end()
  }

  private reject(call: Call, thrown: unknown): void {
    const { effect, json } = failureOf(call, thrown)
    this.run.countInRecord(json)
    this.answer(call, () => this.run.core.reject(call.id, effect, json))
  }

  private answer({ id }: Call, tell: () => void): void {
    this.open.delete(id)
    tell()
    this.onSettled?.()
  }
}

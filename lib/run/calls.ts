// The calls of one run that are with the host, and what the core and they say to each other.
import { messageOf } from '../base/objects.js'
import { CALL_STATUSES, FrameType, Stop } from '../core/frames.js'
import { CallRefusal } from '../tools/endings.js'
import { endingOf } from '../tools/signals.js'
import type { ToolContext } from '../tools/types.js'
import { read } from '../values/error-fields.js'
import { isInstance } from '../values/kinds.js'
import { serialize, serializeError, ValueLimitError } from '../values/serialize.js'
import { Approvals, Postponement } from './approvals.js'
import { Call, type Identity } from './call.js'
import { toolContext } from './context.js'
import type { Run } from './run.js'

export class Calls {
  /** How many wait for a person. */
  asking = 0
  private readonly open = new Map<number, Call>()
  private sharedContext: ToolContext | undefined
  private madeApprovals: Approvals | undefined
  private nextIdentity: Identity | undefined
  private onSettled: (() => void) | undefined
  /** While the guest has much to read, results wait here as the tools gave them. */
  private backlog: [Call, unknown][] | undefined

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

  /** A frame of the core's that is about calls. */
  take(type: number, id: number, detail: number, text: string): void {
    if (type === FrameType.RUN_CALL) this.perform(id, detail, text)
    else if (type === FrameType.RUN_IDENTITY) this.nextIdentity = { serial: id, marks: detail }
    else if (type === FrameType.RUN_MAY_START) this.open.get(id)?.onMayStart?.()
    else if (type === FrameType.RUN_BACKLOG) this.setBacklog(detail !== 0)
    else if (type === FrameType.RUN_SKIPPED) this.begin(id, detail, text)
    else this.run.observation?.end(id, CALL_STATUSES[detail]!, text)
  }

  isOpen({ id }: Call): boolean {
    return this.open.has(id)
  }

  /** Resolves when no tool is at work any more. */
  async settled(): Promise<void> {
    while ([...this.open.values()].some((call) => call.hasStarted))
      await new Promise<void>((resolve) => (this.onSettled = resolve))
  }

  countAsking(change: 1 | -1): void {
    this.asking += change
    if (this.asking === (change > 0 ? 1 : 0)) this.run.onAskingChange?.()
  }

  private begin(id: number, toolIndex: number, json: string): Call | undefined {
    const { run, nextIdentity = { serial: id, marks: 0 } } = this
    const member = run.plan.members[toolIndex]!
    this.nextIdentity = undefined
    let args: unknown
    try {
      args = JSON.parse(json)
    } catch (thrown) {
      return void run.stop(
        Stop.ENGINE,
        `it sent broken JSON as the arguments of ${member.id}: ${messageOf(thrown)}`,
      )
    }
    const call = new Call(
      this,
      member,
      id,
      member.readArguments ? member.readArguments(args) : args,
      nextIdentity,
    )
    call.watches = run.observation?.begin({
      id,
      callId: call.callId,
      tool: member.id,
      description: member.description,
      args: call.args,
    })
    return call
  }

  private perform(id: number, toolIndex: number, json: string): void {
    const call = this.begin(id, toolIndex, json)
    if (!call) return
    this.open.set(id, call)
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
    for (const [call, value] of held ?? []) queueMicrotask(() => this.succeed(call, value))
  }

  private succeed(call: Call, value: unknown): void {
    const { run } = this
    if (this.backlog) {
      call.returned()
      return void this.backlog.push([call, value])
    }
    const maxLength = call.maxReplyBytes
    run.observation?.noteResult(call.id, value)
    try {
      const json = serialize(value, { subject: "a tool's reply", maxLength, warn: call.warn }) ?? ''
      this.answer(call, FrameType.HOST_RESULT, 0, json)
    } catch (thrown) {
      call.returned()
      if (!isInstance(thrown, ValueLimitError)) this.fail(call, thrown)
      else if (thrown.limit === 'size')
        this.answer(call, FrameType.HOST_RESULT, Math.min(maxLength + 1, 2 ** 32 - 1), '')
      else this.endWith(call, thrown, () => run.stop(Stop.TOO_DEEP, "a tool's reply"))
    }
  }

  private fail(call: Call, thrown: unknown): void {
    const ending = endingOf(thrown, call)
    if (isInstance(thrown, Postponement)) {
      this.answer(call, FrameType.HOST_PENDING, Number(thrown.needsDecision), '')
    } else if (isInstance(thrown, CallRefusal)) {
      this.answer(
        call,
        thrown.kind === 'invalid' ? FrameType.HOST_INVALID : FrameType.HOST_DENIED,
        0,
        thrown.message,
      )
    } else if (ending) {
      const { name, message } = ending
      this.endWith(call, ending, () => this.run.fail({ name, message }))
    } else {
      this.answerWithError(call, thrown)
    }
  }

  /** The record gets the call's end, and the program does not. */
  private endWith(call: Call, error: Error, end: () => void): void {
    this.run.detach()
    this.answerWithError(call, error)
    end()
  }

  private answerWithError(call: Call, thrown: unknown): void {
    const isUnknown = read(thrown as object, 'unknownOutcome') === true
    this.answer(call, FrameType.HOST_ERROR, Number(isUnknown), serializeError(thrown))
  }

  private answer({ id }: Call, type: number, detail: number, text: string): void {
    this.open.delete(id)
    this.run.feed(type, id, detail, text)
    this.onSettled?.()
  }
}

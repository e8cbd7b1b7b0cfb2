// A program whose calls reach us through Mastra's `dispatch`. That stands in for the guest, so the core still
// decides the allowlist, validation and call limits, and keeps the record.
import { messageOf, namedError } from '../base/objects.js'
import { functionNameOf } from '../base/tool-id.js'
import { type Frame, type FrameSink, FrameType, isLastOfGate, Stop } from '../core/frames.js'
import { FactsKind } from '../realms/prepare/contract.js'
import type { Run } from '../run/run.js'
import { serialize } from '../values/serialize.js'
import type { CodeModeTransport } from './contract.js'
import { HostedGate } from './hosted-gate.js'

export type ForeignOutcome = Awaited<ReturnType<CodeModeTransport['run']>>

/** How long a transport gets to hand over its logs, once the core has ended the run. */
const LAST_WORDS_MS = 250

const endedError = (): Error => namedError('AbortError', 'The run has ended')

export class ForeignGuest {
  private readonly gate: HostedGate
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>()
  private callCount = 0
  private turn = 0
  private answer: ForeignOutcome | undefined
  /** The JSON of the transport's result or error, once the program has ended. */
  private lastWord: string | undefined
  private onAnswer: (() => void) | undefined

  /** `facts` are the preparer's, where the host has one. */
  constructor(
    private readonly run: Run,
    facts?: string,
  ) {
    this.gate = new HostedGate(run, (event) => this.take(event), this.toRun)
    run.lastWords = () => (this.answer ? undefined : this.awaitLogs())
    this.gate.attach()
    if (facts) this.gate.feed(FrameType.GUEST_FACTS, FactsKind.PROGRAM, 0, facts)
  }

  dispatch(toolId: string, args: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.run.ended || this.answer) throw endedError()
      const known = this.run.plan.catalog.tools.find((tool) => tool.id === toolId)
      let lost: string | undefined
      const json = serialize(args, { lose: (value) => (lost ??= value) }) ?? '{}'
      const text = `${known?.name ?? functionNameOf(String(toolId))}\n${json}`
      if (lost !== undefined) this.gate.feed(FrameType.GUEST_FACTS, FactsKind.LOST_VALUE, 0, lost)
      this.waiting.set(++this.callCount, { resolve, reject })
      this.gate.feed(FrameType.GUEST_CALL, this.turn, 0, text)
    })
  }

  /** The transport's `run` has resolved. */
  finish(answer: ForeignOutcome): void {
    if (typeof answer?.success !== 'boolean') return this.fail(new TypeError('it resolved to no outcome'))
    this.answer = answer
    this.onAnswer?.()
    for (const entry of Array.isArray(answer.logs) ? answer.logs : []) this.run.core.log(String(entry))
    for (const warning of Array.isArray(answer.warnings) ? answer.warnings : [])
      this.run.warn(String(warning))
    // As on our own transports, the calls that a successful program has made are all seen through.
    if (answer.success && this.waiting.size > 0)
      this.run.warn(
        `The program returned with ${this.waiting.size} of its calls unfinished. They were completed, and the result does not reflect them. Await every call.`,
      )
    this.sayLastIfDone()
  }

  /** The transport's `run` has rejected. */
  fail(thrown: unknown): void {
    this.answer = { success: false }
    this.onAnswer?.()
    this.run.stop(Stop.ENGINE, `the transport failed: ${messageOf(thrown)}`)
  }

  private take({ type, id, text }: Frame): void {
    if (type === FrameType.EVENT_CLOCK) return
    if (type === FrameType.EVENT_SYNC) {
      const { turn } = this
      return void setTimeout(() => this.gate.feed(FrameType.GUEST_IDLE, turn, 0, ''))
    }
    this.turn++
    const call = this.waiting.get(id)
    const value: unknown = call && text !== '' ? JSON.parse(text) : undefined
    this.waiting.delete(id)
    if (type === FrameType.EVENT_RESULT) call?.resolve(value)
    else if (!this.answer) call?.reject(Object.assign(new Error(), value))
    else if (call) this.run.fail(value as Error) // Nobody is left to catch it.
    this.sayLastIfDone()
  }

  /** The transport bounds its own result, so the gate is shown a stand-in, and the run gets the real one. */
  private sayLastIfDone(): void {
    const { answer } = this
    if (!answer || this.run.ended || (answer.success && this.waiting.size > 0)) return
    const error = { name: 'Error', message: 'The program failed', ...answer.error }
    try {
      this.lastWord = serialize(answer.success ? answer.result : error) ?? ''
    } catch (thrown) {
      return this.run.stop(Stop.ENGINE, `the transport's outcome cannot be read: ${messageOf(thrown)}`)
    }
    this.gate.feed(answer.success ? FrameType.GUEST_RESULT : FrameType.GUEST_ERROR, 0, 0, '0')
  }

  private readonly toRun: FrameSink = (type, id, detail, text) =>
    this.run.receive(
      type,
      id,
      detail,
      isLastOfGate(type) && detail === Stop.NONE ? (this.lastWord ?? text) : text,
    )

  /** The core has ended the run before the transport has. */
  private async awaitLogs(): Promise<void> {
    for (const call of this.waiting.values()) call.reject(endedError())
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LAST_WORDS_MS)
      this.onAnswer = () => (clearTimeout(timer), resolve())
    })
  }
}

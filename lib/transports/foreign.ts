// Runs a program on someone else's transport. Its `dispatch` stands in for the guest, so the core still
// decides the allowlist, validation and call limits, and keeps the trace.
import type { CodeModeOutcome } from '../base/outcome.js'
import { functionNameOf } from '../base/tool-id.js'
import type { Core } from '../core/core.js'
import { type Frame, FrameType, Stop } from '../core/frames.js'
import { serialize } from '../values/serialize.js'
import type { CodeModeTransport, TransportRunOptions } from './contract.js'
import { HostRun } from './host-run.js'
import { HostedCore } from './hosted-core.js'

type ForeignOutcome = Awaited<ReturnType<CodeModeTransport['run']>>

/** How long a transport gets to hand over its logs, once the core has ended the run. */
const LAST_WORDS_MS = 250

class Dispatcher {
  readonly core: HostedCore
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>()
  private callCount = 0
  private replyCount = 0

  constructor(
    core: Core,
    private readonly run: HostRun,
  ) {
    this.core = new HostedCore(core, run, this)
    void run.outcome.then(() => {
      for (const call of this.waiting.values()) call.reject(this.endedError())
    })
  }

  readonly dispatch = (toolId: string, args: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      if (this.run.ended) throw this.endedError()
      const known = this.run.catalog.tools.find((tool) => tool.id === toolId)
      const text = `${known?.name ?? functionNameOf(String(toolId))}\n${serialize(args) ?? '{}'}`
      this.waiting.set(++this.callCount, { resolve, reject })
      this.core.feed(FrameType.GUEST_CALL, this.callCount, 0, text)
    })

  reply({ type, id, text }: Frame): void {
    const call = this.waiting.get(id)
    const value: unknown = text === '' ? undefined : JSON.parse(text)
    const replyCount = ++this.replyCount
    this.waiting.delete(id)
    if (type === FrameType.REPLY_RESULT) return call?.resolve(value)
    call?.reject(Object.assign(new Error(), value))
    setTimeout(() => this.core.feed(FrameType.GUEST_IDLE, replyCount, 0, ''))
  }

  private endedError(): Error {
    return Object.assign(new Error('The run has ended'), { name: 'AbortError' })
  }
}

async function lastWords(answer: Promise<ForeignOutcome | undefined>): Promise<string[]> {
  let timer: ReturnType<typeof setTimeout> | undefined
  const silence = new Promise<undefined>(
    (resolve) => (timer = setTimeout(() => resolve(undefined), LAST_WORDS_MS)),
  )
  const outcome = await Promise.race([answer, silence])
  clearTimeout(timer)
  return outcome?.logs ?? []
}

export async function runOnForeignTransport(
  transport: CodeModeTransport,
  options: TransportRunOptions,
  core: Core,
): Promise<CodeModeOutcome> {
  const run = new HostRun(options)
  const dispatcher = new Dispatcher(core, run)
  if (run.ended) return run.outcome

  let answeredFirst = false
  const answer = (async (): Promise<ForeignOutcome | undefined> => {
    try {
      const outcome = await transport.run({
        program: options.program,
        toolIds: [...options.toolIds],
        dispatch: dispatcher.dispatch,
        timeout: run.timeout,
        sandbox: options.sandbox,
        abortSignal: run.signal,
        maxLogLines: run.limits.maxLogLines,
        maxLogBytes: run.limits.maxLogBytes,
        limits: run.limits,
      })
      if (typeof outcome?.success !== 'boolean') throw new TypeError('it resolved to no outcome')
      answeredFirst = !run.ended
      // The value is the transport's business. This only closes the core's record of the run.
      dispatcher.core.feed(outcome.success ? FrameType.GUEST_RESULT : FrameType.GUEST_ERROR, 0, 0, '0')
      return outcome
    } catch (thrown) {
      run.stop(
        Stop.ENGINE,
        `the transport failed: ${thrown instanceof Error ? thrown.message : String(thrown)}`,
      )
      return undefined
    }
  })()

  const record = await run.outcome
  const outcome = answeredFirst ? await answer : undefined
  if (!outcome) return { ...record, logs: await lastWords(answer) }
  const warnings = [...(outcome.warnings ?? []), ...(record.warnings ?? [])]
  return {
    ...outcome,
    logs: outcome.logs ?? [],
    ...(warnings.length > 0 && { warnings }),
    ...(!outcome.success && {
      error: { name: 'Error', message: 'The program failed', ...outcome.error },
      calls: record.calls ?? [],
    }),
  }
}

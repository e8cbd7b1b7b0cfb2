// The calls that one server is working on, and through them the caller whom its questions are for.
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Fields } from '../../base/objects.js'
import { type McpCaller, mcpCallerOf, type McpQuestion } from '../../sources/mcp/caller.js'
import { NoReply } from '../../sources/mcp/failure.js'
import { callScopeOf } from '../../tools/host-tool.js'
import type { ToolContext } from '../../tools/types.js'

/** One call, with the server's own timeout, which stands still while a person is asked. */
class Flight {
  readonly signal: AbortSignal | undefined
  readonly caller: McpCaller | undefined
  private readonly controller = new AbortController()
  private timer?: NodeJS.Timeout
  private openQuestions = 0
  private hasEnded = false

  constructor(
    private readonly context: ToolContext | undefined,
    private readonly timeoutMs: number | undefined,
  ) {
    const outer = context?.abortSignal
    this.caller = mcpCallerOf(context)
    this.signal = timeoutMs ? AbortSignal.any([this.controller.signal, ...(outer ? [outer] : [])]) : outer
    this.arm()
  }

  get overdue(): NoReply | undefined {
    return this.controller.signal.reason as NoReply | undefined
  }

  async whileAsking(ask: () => Promise<Fields>): Promise<Fields> {
    clearTimeout(this.timer)
    this.openQuestions++
    try {
      return await (callScopeOf(this.context)?.whileAsking(ask) ?? ask())
    } finally {
      if (--this.openQuestions === 0) this.arm()
    }
  }

  end(): void {
    this.hasEnded = true
    clearTimeout(this.timer)
  }

  private arm(): void {
    if (!this.timeoutMs || this.hasEnded) return
    const problem = `has not answered within its timeout of ${this.timeoutMs} ms`
    this.timer = setTimeout(() => this.controller.abort(new NoReply(problem)), this.timeoutMs)
  }
}

const current = new AsyncLocalStorage<Flight | undefined>()

/** For what outlasts the call that sets it off, such as a new connection. */
export function outsideCalls<Result>(work: () => Result): Result {
  return current.run(undefined, work)
}

export class CallsInFlight {
  private readonly flights = new Set<Flight>()

  constructor(private readonly timeoutMs: number | undefined) {}

  async track(
    context: ToolContext | undefined,
    call: (signal: AbortSignal | undefined) => Promise<Fields>,
  ): Promise<Fields> {
    const flight = new Flight(context, this.timeoutMs)
    this.flights.add(flight)
    try {
      return await current.run(flight, () => call(flight.signal))
    } catch (error) {
      throw flight.overdue ?? error
    } finally {
      flight.end()
      this.flights.delete(flight)
    }
  }

  /**
   * Puts a question to the caller that it is for. Undefined when there is none who can answer, or it is not known
   * which: over stdio, a question of an older revision does not say what call it belongs to.
   */
  ask(question: McpQuestion, signal: AbortSignal): Promise<Fields> | undefined {
    const known = current.getStore()
    const candidates = known && this.flights.has(known) ? [known] : [...this.flights]
    const { caller, signal: callSignal } = candidates.at(-1) ?? {}
    if (!caller?.canAnswer(question.method)) return undefined
    if (candidates.some((flight) => flight.caller?.conversation !== caller.conversation)) return undefined
    const answer = caller.ask(question, callSignal ? AbortSignal.any([signal, callSignal]) : signal)
    return Promise.all(candidates.map((flight) => flight.whileAsking(() => answer))).then(() => answer)
  }
}

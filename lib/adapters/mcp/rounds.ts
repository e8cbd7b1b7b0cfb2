// Questions on revision 2026-07-28, where a server cannot send a request. It answers `input_required` instead, and
// the client repeats its call with the answers. Meanwhile the run waits here, under an id that works once.
import { newId } from '../../base/ids.js'
import { type Fields, isObject } from '../../base/objects.js'
import type { Caller, Question } from '../../sources/mcp/caller.js'
import { invalidParams } from './call-tool.js'
import type { CallResult } from './results.js'

/** The official client gives up after this many. */
const MAX_ROUNDS = 10
const ANSWER_WITHIN_MS = 30 * 60_000
/** Each holds an isolate. */
const MAX_WAITING = 512

/** One request of the exchange. */
export interface Round extends Pick<Caller, 'conversation' | 'canAnswer' | 'onProgress'> {
  /** Of the tool, its arguments and the caller, all of which a repeated call must keep. */
  fingerprint: string
  state?: unknown
  answers?: Fields
  signal: AbortSignal
  /** What carries all the rounds, if one thing does. Over HTTP each has its own. */
  connection?: object
}

export type InputRequired = {
  resultType: 'input_required'
  inputRequests: Record<string, Question>
  requestState: string
}
type Serve = (caller: Caller, signal: AbortSignal) => Promise<CallResult>

interface OpenQuestion {
  question: Question
  resolve(answer: Fields): void
  reject(error: Error): void
}

/** One call, over all its rounds. */
class Exchange {
  readonly fingerprint: string
  private readonly open = new Map<string, OpenQuestion>()
  private readonly controller = new AbortController()
  private readonly result: Promise<CallResult>
  private round?: Round
  private roundsLeft = MAX_ROUNDS
  private questionCount = 0
  private onQuestion?: () => void

  constructor(first: Round, serve: Serve) {
    this.fingerprint = first.fingerprint
    const caller: Caller = {
      conversation: first.conversation,
      canAnswer: (method) => this.roundsLeft > 0 && first.canAnswer(method),
      ask: (question, signal) => this.ask(question, signal),
      onProgress: first.onProgress && ((progress) => this.round?.onProgress?.(progress)),
    }
    this.result = serve(caller, this.controller.signal)
  }

  /** Resolves with the result, or with the questions that stand in its way. */
  async play(round: Round): Promise<CallResult | Map<string, OpenQuestion>> {
    for (const [key, { resolve }] of this.open) {
      const answer = round.answers?.[key]
      if (isObject(answer) && this.open.delete(key)) resolve(answer)
    }
    if (this.roundsLeft <= 0) this.refuseAll('the MCP client has not answered')
    const abort = (): void => this.controller.abort(round.signal.reason)
    if (round.signal.aborted) abort()
    round.signal.addEventListener('abort', abort)
    this.round = round
    try {
      while (this.open.size === 0) {
        const result = await Promise.race([
          this.result,
          new Promise<void>((resolve) => (this.onQuestion = resolve)),
        ])
        if (result) return result
      }
      this.roundsLeft--
      return this.open
    } finally {
      this.round = undefined
      round.signal.removeEventListener('abort', abort)
    }
  }

  /** Nobody will fetch the result, so the run stops. What it has written stays in its store. */
  abandon(): void {
    this.controller.abort(new Error('The MCP client has not answered'))
    this.refuseAll('the MCP client has not answered')
  }

  private refuseAll(reason: string): void {
    for (const { reject } of this.open.values()) reject(new Error(reason))
    this.open.clear()
  }

  private ask(question: Question, signal?: AbortSignal): Promise<Fields> {
    return new Promise((resolve, reject) => {
      const key = `q${++this.questionCount}`
      this.open.set(key, { question, resolve, reject })
      const withdraw = (): void =>
        void (this.open.delete(key) && reject(new Error('the question was withdrawn')))
      signal?.addEventListener('abort', withdraw, { once: true })
      this.onQuestion?.()
    })
  }
}

export class Rounds {
  private readonly waiting = new Map<
    string,
    { exchange: Exchange; timer: NodeJS.Timeout; connection?: object }
  >()

  /** `serve` is called for the first round only. */
  async play(round: Round, serve: Serve): Promise<CallResult | InputRequired> {
    const exchange = round.state === undefined ? new Exchange(round, serve) : this.continued(round)
    const reached = await exchange.play(round)
    if (!(reached instanceof Map)) return reached

    const [oldest] = this.waiting.keys()
    if (this.waiting.size >= MAX_WAITING) this.take(oldest!).abandon()
    const requestState = newId()
    const timer = setTimeout(() => this.take(requestState).abandon(), ANSWER_WITHIN_MS).unref()
    this.waiting.set(requestState, { exchange, timer, connection: round.connection })
    const inputRequests = Object.fromEntries([...reached].map(([key, { question }]) => [key, question]))
    return { resultType: 'input_required', inputRequests, requestState }
  }

  /** No answer can come any more, and a run that waited on would keep the process alive. */
  closed(connection: object): void {
    for (const [state, waiting] of this.waiting)
      if (waiting.connection === connection) this.take(state).abandon()
  }

  private continued({ state, fingerprint }: Round): Exchange {
    if (this.waiting.get(state as string)?.exchange.fingerprint === fingerprint)
      return this.take(state as string)
    throw invalidParams(
      'This requestState has been used, has expired, or belongs to another call. Nothing was run.',
    )
  }

  private take(state: string): Exchange {
    const { exchange, timer } = this.waiting.get(state)!
    this.waiting.delete(state)
    clearTimeout(timer)
    return exchange
  }
}

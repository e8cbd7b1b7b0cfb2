// Questions on revision 2026-07-28, where a server cannot send a request. It answers `input_required` instead, and
// the client repeats its call with the answers. Meanwhile the run waits here, under an id that works once.
import { newId } from '../../base/ids.js'
import { type Fields, isObject } from '../../base/objects.js'
import type { McpCaller, McpQuestion } from '../../sources/mcp/caller.js'
import { invalidParams } from './call-tool.js'
import type { CallResult } from './results.js'

/** The official client gives up after this many. */
const MAX_ROUNDS = 10
const ANSWER_WITHIN_MS = 30 * 60_000
/** A conversation that has this many waiting gives up its oldest. No conversation gives up another's. */
const MAX_WAITING_EACH = 512
const MAX_WAITING = 8192

/** One request of a call. */
export interface Round extends Pick<McpCaller, 'conversation' | 'canAnswer' | 'onProgress'> {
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
  inputRequests: Record<string, McpQuestion>
  requestState: string
}
type Serve = (caller: McpCaller, signal: AbortSignal) => Promise<CallResult>

interface OpenQuestion {
  question: McpQuestion
  resolve(answer: Fields): void
  reject(error: Error): void
}

/** One call, over all its rounds. */
class CallInRounds {
  private readonly open = new Map<string, OpenQuestion>()
  private readonly controller = new AbortController()
  private readonly result: Promise<CallResult>
  private round?: Round
  private roundsLeft = MAX_ROUNDS
  private questionCount = 0
  private onQuestion?: () => void

  constructor(first: Round, serve: Serve) {
    const caller: McpCaller = {
      conversation: first.conversation,
      canAnswer: (method) => this.roundsLeft > 0 && first.canAnswer(method),
      ask: (question, signal) => this.ask(question, signal),
      isAway: () => this.round === undefined,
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

  /** Its questions cannot be kept, so it goes on as for a client that takes none. */
  playUnasked(round: Round): ReturnType<CallInRounds['play']> {
    this.roundsLeft = 0
    this.refuseAll('the server has too many open questions')
    return this.play(round)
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

  private ask(question: McpQuestion, signal?: AbortSignal): Promise<Fields> {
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

interface Waiting extends Pick<Round, 'conversation' | 'fingerprint' | 'connection'> {
  call: CallInRounds
  asked: InputRequired
  timer: NodeJS.Timeout
}

export class Rounds {
  /** By conversation, oldest first. */
  private readonly waiting = new Map<string, Set<Waiting>>()
  private count = 0

  /** `serve` is called for the first round only. */
  async play(round: Round, serve: Serve): Promise<CallResult | InputRequired> {
    const { conversation, fingerprint, state } = round
    // The questions were lost on their way. A new run would repeat the writes that came before them.
    const twin = state === undefined && this.find(round, () => true)
    if (twin) return twin.asked
    const call = state === undefined ? new CallInRounds(round, serve) : this.continued(round)
    let reached = await call.play(round)
    if (reached instanceof Map && !this.makeRoom(conversation)) reached = await call.playUnasked(round)
    if (!(reached instanceof Map)) return reached

    const requestState = newId()
    const inputRequests = Object.fromEntries([...reached].map(([key, { question }]) => [key, question]))
    const asked: InputRequired = { resultType: 'input_required', inputRequests, requestState }
    const timer = setTimeout(() => this.take(waiting).abandon(), ANSWER_WITHIN_MS).unref()
    const waiting: Waiting = { call, asked, timer, conversation, fingerprint, connection: round.connection }
    this.waiting.set(conversation, (this.waiting.get(conversation) ?? new Set()).add(waiting))
    this.count++
    return asked
  }

  /** No answer can come any more. */
  closed(connection: object): void {
    for (const own of this.waiting.values())
      for (const waiting of own) if (waiting.connection === connection) this.take(waiting).abandon()
  }

  private find(
    { conversation, fingerprint }: Round,
    fits: (waiting: Waiting) => boolean,
  ): Waiting | undefined {
    return [...(this.waiting.get(conversation) ?? [])].find(
      (each) => each.fingerprint === fingerprint && fits(each),
    )
  }

  private makeRoom(conversation: string): boolean {
    const own = this.waiting.get(conversation)
    if (this.count < MAX_WAITING && (own?.size ?? 0) < MAX_WAITING_EACH) return true
    const [oldest] = own ?? []
    if (oldest) this.take(oldest).abandon()
    return oldest !== undefined
  }

  private continued(round: Round): CallInRounds {
    const waiting = this.find(round, ({ asked }) => asked.requestState === round.state)
    if (waiting) return this.take(waiting)
    throw invalidParams(
      'This requestState has expired, or belongs to another call, so its answers were not used. ' +
        'The program may have made the writes that came before its question.',
    )
  }

  private take(waiting: Waiting): CallInRounds {
    const own = this.waiting.get(waiting.conversation)!
    own.delete(waiting)
    if (own.size === 0) this.waiting.delete(waiting.conversation)
    this.count--
    clearTimeout(waiting.timer)
    return waiting.call
  }
}

// Asks whether a run's calls may go ahead, and remembers the answers that hold for the rest of it.
import { isObject, messageOf } from '../base/objects.js'
import type { PendingCall } from '../base/outcome.js'
import { CallRefusal } from '../tools/endings.js'
import { endingOf } from '../tools/signals.js'
import { serialize } from '../values/serialize.js'
import type { Call } from './call.js'
import { type Decision, readDecision } from './decision.js'
import type { Question } from './keeper.js'
import type { Run } from './run.js'

/** The call does not run now, and comes again when its run is resumed. */
export class Postponement extends Error {
  /** Otherwise it only stands behind such a call in its serial group. */
  constructor(readonly needsDecision: boolean) {
    super('The call waits until its run is resumed')
    this.name = 'Paused'
  }
}

/** The questions about one tool. */
interface Questions {
  /** An answer that holds for all of them. */
  standing?: Decision
  /** Each ends a question that is still open. */
  open: Set<(decision: Decision) => void>
  /** Until the first is answered, if that is quick. Its answer may spare the others. */
  first?: Promise<unknown>
}

function denial(call: Call, why: string): Error {
  return new CallRefusal('denied', `${call.member.id} needs approval and did not run: ${why}`)
}

function enforce(call: Call, { approved, reason }: Decision): void {
  if (!approved) throw denial(call, `the call was denied${reason ? ` (${reason})` : ''}. Do not try it again`)
}

const shownText = (args: unknown): string => serialize(args) ?? 'null'

export class Approvals {
  /** By the call's id. */
  private readonly postponed = new Map<number, PendingCall>()
  private readonly byTool = new Map<string, Questions>()

  constructor(private readonly run: Run) {}

  /** Rejects with a `CallRefusal` unless the call may go ahead. */
  async get(call: Call, args: unknown): Promise<void> {
    const questions = this.questionsAbout(call.member.id)
    if (questions.first) await questions.first
    enforce(call, questions.standing ?? (await this.ask(call, args, questions)))
  }

  /** For a call that was pending. A validator may fill in other defaults each time, and only what was shown may run. */
  async resume(call: Call, input: unknown, { args, decision }: Question): Promise<{ input: unknown }> {
    const { standing } = this.questionsAbout(call.member.id)
    const answer = decision ?? standing
    if (answer) enforce(call, answer)
    const shown = JSON.stringify(args)
    const fromShown = async (): Promise<{ input: unknown }> => ({
      input: await call.member.tool.parse?.(JSON.parse(shown)),
    })
    const same = shownText(input) === shown ? { input } : await fromShown().catch(() => ({ input }))
    const isAsShown = shownText(same.input) === shown
    if (!answer) throw this.postpone(call, isAsShown ? args : input)
    if (isAsShown) return same
    if (standing?.approved) return { input }
    call.warn(
      `${call.member.id} would now get other arguments than were approved, so it waits for a new decision.`,
    )
    throw this.postpone(call, input)
  }

  pending(): PendingCall[] {
    return [...this.postponed].sort(([a], [b]) => a - b).map(([, call]) => call)
  }

  private postpone({ id, callId, member }: Call, args: unknown): Postponement {
    this.postponed.set(id, { callId, tool: member.id, args: JSON.parse(shownText(args)) })
    return new Postponement(true)
  }

  private questionsAbout(toolId: string): Questions {
    let questions = this.byTool.get(toolId)
    if (!questions)
      this.byTool.set(
        toolId,
        (questions = { open: new Set(), standing: this.run.request.keeper?.standing.get(toolId) }),
      )
    return questions
  }

  private async ask(call: Call, args: unknown, questions: Questions): Promise<Decision> {
    const { run } = this
    const onApproval = run.plan.onApproval ?? run.request.caller.approver
    if (!onApproval && run.request.keeper) throw this.postpone(call, args)
    if (!onApproval) throw denial(call, 'nobody can be asked, as this code mode has no onApproval')
    if (run.ended) throw denial(call, 'the run had ended')

    const controller = new AbortController()
    const withdraw = (): void => controller.abort(run.signal.signal.reason)
    let cover!: (decision: Decision) => void
    const covered = new Promise<Decision>(
      (resolve) => (cover = (decision) => (resolve(decision), withdraw())),
    )
    const { callId, context, member } = call
    const request = { runId: run.id, callId, tool: member.id, args, context, abortSignal: controller.signal }
    questions.open.add(cover)
    run.signal.signal.addEventListener('abort', withdraw)
    const deciding = call
      .whileAsking(() => Promise.race([covered, onApproval(request)]))
      .finally(() => {
        questions.open.delete(cover)
        run.signal.signal.removeEventListener('abort', withdraw)
      })
      .then(
        (answer) => this.accept(call, args, answer, questions),
        (thrown) =>
          Promise.reject(endingOf(thrown, call) ?? denial(call, `asking failed (${messageOf(thrown)})`)),
      )
    questions.first ??= new Promise((resolve) => {
      setTimeout(resolve)
      deciding.then(resolve, resolve)
    })
    return deciding
  }

  private accept(call: Call, args: unknown, answer: unknown, questions: Questions): Decision {
    const { keeper } = this.run.request
    if (answer === 'pause' && keeper) throw this.postpone(call, args)
    const decision = readDecision(answer)
    if (typeof decision === 'string' && keeper && isObject(answer)) {
      call.warn(`${call.member.id} still waits for a decision, as the answer of onApproval ${decision}.`)
      throw this.postpone(call, args)
    }
    if (typeof decision === 'string') {
      const problem = answer === 'pause' ? "is 'pause', which needs a store" : decision
      throw denial(call, `the answer of onApproval ${problem}`)
    }
    if (decision.remaining && !questions.standing) {
      questions.standing = decision
      keeper?.keepStanding(call.member.id, decision)
      for (const cover of questions.open) cover(decision)
    }
    return decision
  }
}

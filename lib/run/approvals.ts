// Asks whether a run's calls may go ahead, and remembers the answers that hold for the rest of it.
import { isObject, messageOf } from '../base/objects.js'
import { CallRefusal } from '../tools/endings.js'
import { endingOf } from '../tools/signals.js'
import type { Call } from './call.js'
import type { Run } from './run.js'
import { type Approver, CALLER_APPROVAL } from './types.js'

export interface Decision {
  approved: boolean
  reason?: string
  remaining?: boolean
}

/** Undefined for anything that is no `ApprovalDecision`. */
export function readDecision(answer: unknown): Decision | undefined {
  if (typeof answer === 'boolean') return { approved: answer }
  if (!isObject(answer) || typeof answer.approved !== 'boolean') return undefined
  const { approved, reason, remaining } = answer
  return { approved, reason: typeof reason === 'string' ? reason : undefined, remaining: remaining === true }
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

export class Approvals {
  private readonly byTool = new Map<string, Questions>()

  constructor(private readonly run: Run) {}

  /** Rejects with a `CallRefusal` unless the call may go ahead. */
  async get(call: Call, args: unknown): Promise<void> {
    const questions = this.questionsAbout(call.member.id)
    if (questions.first) await questions.first
    const { approved, reason } = questions.standing ?? (await this.ask(call, args, questions))
    if (!approved)
      throw denial(call, `the call was denied${reason ? ` (${reason})` : ''}. Do not try it again`)
  }

  private questionsAbout(toolId: string): Questions {
    let questions = this.byTool.get(toolId)
    if (!questions) this.byTool.set(toolId, (questions = { open: new Set() }))
    return questions
  }

  private async ask(call: Call, args: unknown, questions: Questions): Promise<Decision> {
    const { run } = this
    const onApproval = run.plan.onApproval ?? (run.request.context?.[CALLER_APPROVAL] as Approver | undefined)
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
        (answer) => this.accept(call, answer, questions),
        (thrown) =>
          Promise.reject(endingOf(thrown, context) ?? denial(call, `asking failed (${messageOf(thrown)})`)),
      )
    questions.first ??= new Promise((resolve) => {
      setTimeout(resolve)
      deciding.then(resolve, resolve)
    })
    return deciding
  }

  private accept(call: Call, answer: unknown, questions: Questions): Decision {
    const decision = readDecision(answer)
    if (!decision) {
      const what = answer === 'pause' ? "'pause', which needs a store" : typeof answer
      throw denial(call, `onApproval answered with ${what}, and only true approves`)
    }
    if (decision.remaining && !questions.standing) {
      questions.standing = decision
      for (const cover of questions.open) cover(decision)
    }
    return decision
  }
}

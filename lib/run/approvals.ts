// Asks a person about the calls that the core will not clear without a decision.
import { isObject, messageOf } from '../base/objects.js'
import { Clearance, Need } from '../core/constants.js'
import { CallRefusal } from '../tools/endings.js'
import { endingOf } from '../tools/signals.js'
import { serialize } from '../values/serialize.js'
import type { Call } from './call.js'
import { readDecision } from './decision.js'
import type { Run } from './run.js'

/** The core has denied the call, or left it for a resume, so the host has nothing more to do with it. */
export class SettledByCore extends Error {
  constructor() {
    super('The call was not approved')
    this.name = 'ApprovalError'
  }
}

/** The questions about one tool. */
interface Questions {
  /** Each withdraws one that is still open, and that a decision with `remaining` would cover. */
  open: Set<() => void>
  /** Until the first is answered, if that is quick. Its answer may spare the others. */
  first?: Promise<unknown>
  /** The outcome says why one of its calls waits. */
  isExplained?: boolean
}

const COVERED = Symbol('covered')

const becauseOf = ({ concern }: Call): string => (concern ? ` (${concern.reason})` : '')

function denial(call: Call, why: string): Error {
  return new CallRefusal(
    'denied',
    `${call.member.id} needs approval${becauseOf(call)} and did not run: ${why}`,
  )
}

const shownText = (input: unknown): string => serialize(input) ?? 'null'

export class Approvals {
  private readonly byTool = new Map<string, Questions>()

  constructor(private readonly run: Run) {}

  /** Gives the input with which the call may go ahead, wrapped, as that may have a `then` of its own. Else rejects. */
  async clear(call: Call, given: unknown, need: number): Promise<{ input: unknown }> {
    const { core } = this.run
    const questions = this.questionsAbout(call.member.id)
    const wasShown = core.shown(call.id)
    const { input } = wasShown === '' ? { input: given } : await this.asShown(call, given, wasShown)
    const shown = need === Need.NONE && wasShown === '' && !call.isWrite ? '' : shownText(input)
    if (questions.first && need !== Need.NONE) await questions.first
    for (;;) {
      const clearance = core.clear(call.id, need, shown)
      if (clearance === Clearance.GO) return { input }
      if (clearance === Clearance.DENIED) this.run.policy.withdraw(call)
      if (clearance !== Clearance.ASK) throw new SettledByCore()
      await this.ask(call, input, need, questions)
    }
  }

  /** A validator may fill in other defaults each time, and only what was shown may run. */
  private async asShown(call: Call, input: unknown, shown: string): Promise<{ input: unknown }> {
    if (shownText(input) === shown) return { input }
    try {
      const again: unknown = await call.member.tool.parse?.(JSON.parse(shown))
      return { input: shownText(again) === shown ? again : input }
    } catch {
      return { input }
    }
  }

  private questionsAbout(toolId: string): Questions {
    let questions = this.byTool.get(toolId)
    if (!questions) this.byTool.set(toolId, (questions = { open: new Set() }))
    return questions
  }

  private postpone(call: Call): SettledByCore {
    const questions = this.questionsAbout(call.member.id)
    if (call.concern && !questions.isExplained)
      this.run.core.remark(`${call.member.id} needs approval: ${call.concern.reason}.`)
    questions.isExplained ||= call.concern !== undefined
    this.run.core.postpone(call.id)
    return new SettledByCore()
  }

  /** Resolves once the core has a decision that is about the call, or covers it. */
  private ask(call: Call, args: unknown, need: number, questions: Questions): Promise<void> {
    const { run } = this
    const onApproval = run.plan.onApproval ?? run.request.caller.approver
    if (!onApproval && run.request.keeper?.hasStore) throw this.postpone(call)
    if (!onApproval) throw denial(call, 'nobody can be asked, as this code mode has no onApproval')

    const controller = new AbortController()
    const withdraw = (): void => controller.abort(run.signal.signal.reason)
    let cover!: () => void
    const covered = new Promise((resolve) => (cover = () => (resolve(COVERED), withdraw())))
    const { callId, context, member } = call
    const request = {
      runId: run.id,
      callId,
      tool: member.id,
      args,
      ...(call.concern && { reason: call.concern.reason }),
      context,
      abortSignal: controller.signal,
    }
    if (need !== Need.OWN_APPROVAL) questions.open.add(cover)
    run.signal.signal.addEventListener('abort', withdraw)
    const deciding = call
      .whileAsking(() => Promise.race([covered, onApproval(request)]))
      .finally(() => {
        questions.open.delete(cover)
        run.signal.signal.removeEventListener('abort', withdraw)
      })
      .then(
        (answer) => (answer === COVERED ? undefined : this.accept(call, answer, questions)),
        (thrown) =>
          Promise.reject(endingOf(thrown, call) ?? denial(call, `asking failed (${messageOf(thrown)})`)),
      )
    questions.first ??= new Promise((resolve) => {
      setTimeout(resolve)
      deciding.then(resolve, resolve)
    })
    return deciding
  }

  private accept(call: Call, answer: unknown, questions: Questions): void {
    const canPause = this.run.request.keeper?.hasStore
    if (answer === 'pause' && canPause) throw this.postpone(call)
    const decision = readDecision(answer)
    if (typeof decision === 'string' && canPause && isObject(answer)) {
      this.run.core.remark(
        `${call.member.id} still waits for a decision, as the answer of onApproval ${decision}.`,
      )
      throw this.postpone(call)
    }
    if (typeof decision === 'string') {
      const problem = answer === 'pause' ? "is 'pause', which needs a store" : decision
      throw denial(call, `the answer of onApproval ${problem}`)
    }
    this.run.core.decide(call.id, JSON.stringify(decision))
    if (decision.remaining) for (const cover of questions.open) cover()
  }
}

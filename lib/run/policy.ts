// What stands between a call and its approval: the rule on untrusted text, and the user's policy.
import { isObject, messageOf } from '../base/objects.js'
import { describeValue } from '../base/options.js'
import { PAGE_ARGUMENT } from '../base/pages.js'
import { Need } from '../core/constants.js'
import { CallRefusal } from '../tools/endings.js'
import { labelsIn, labelText } from '../tools/labels.js'
import type { Call } from './call.js'
import type { Policy, PolicyWrite } from './policy-types.js'
import type { Run } from './run.js'

/** The labels that each conversation has met. */
export interface SeenLabels {
  of(conversation: string | undefined): Promise<string[]>
  add(conversation: string | undefined, label: string): Promise<void>
}

export interface Screening {
  policy: Policy | undefined
  hasLabels: boolean
  seen: SeenLabels
}

/** What a stored run keeps, so that a host with another config holds it to the same. */
export interface PolicyTerms {
  /** By tool id. */
  labels?: Record<string, readonly string[]>
  hasPolicy?: true
}

/** Why a call must be approved, whatever its tool says. */
export interface Concern {
  /** A `Need`. */
  need: number
  reason: string
}

const denial = (call: Call, why: string): Error =>
  new CallRefusal('denied', `${call.member.id} did not run: ${why}`)

/** The cursor of `external_x.all` is ours, and not the program's. */
function argumentsOf({ args, raw }: Call): string {
  return JSON.stringify(raw && isObject(args) ? { ...args, [PAGE_ARGUMENT]: undefined } : args)
}

export class RunPolicy {
  /** Those of the host that the run began on. */
  private inherited: PolicyTerms['labels']
  private hasLabelledValue = false
  private ofConversation: Promise<string[]> | undefined
  private remembered: Map<string, Promise<void>> | undefined
  /** By the id of their call. */
  private writes: Map<number, PolicyWrite> | undefined
  /** The first call that the core may yet report as a write. */
  private unreported = 1
  /** The policy hears of one call at a time, so that each sees the writes allowed before it. */
  private lastTurn: Promise<unknown> | undefined

  constructor(private readonly run: Run) {}

  /** Otherwise calls need not come here. A resumed run may have labels that only its record knows of. */
  get isActive(): boolean {
    const { screening } = this.run.plan
    const isConfigured = screening?.hasLabels === true || screening?.policy !== undefined
    return isConfigured || this.hasLabelledValue || this.run.request.keeper?.isResume === true
  }

  /** Those of this run's replies, and of the runs that it retries. */
  get met(): string[] {
    return labelsIn(this.run.core.labels())
  }

  termsFor(toolIds: readonly string[]): PolicyTerms {
    const { members, screening } = this.run.plan
    const labels = { ...this.inherited }
    for (const { id, labels: own } of screening?.hasLabels ? members : [])
      if (own && toolIds.includes(id)) labels[id] = [...new Set([...own, ...this.inheritedBy(id)])]
    return {
      ...(Object.keys(labels).length > 0 && { labels }),
      ...(screening?.policy && { hasPolicy: true }),
    }
  }

  inherit({ labels }: PolicyTerms): void {
    this.inherited = labels
  }

  /** For a builtin whose reply carries labels, as a saved value does. */
  label(call: Call, labels: readonly string[]): void {
    if (labels.length === 0) return
    this.hasLabelledValue = true
    this.run.core.label(call.id, labelText(labels))
  }

  /** The built-in rule. It must be asked before anything else is done with the call. */
  steering(call: Call): Concern | undefined {
    this.label(call, this.inheritedBy(call.member.id))
    const where = this.run.core.steering(call.id, argumentsOf(call))
    return where === '' ? undefined : { need: Need.OWN_APPROVAL, reason: `${where}, which is untrusted` }
  }

  /** Rejects if the policy denies the call. `input` is what its tool would get. */
  async consult(call: Call, input: unknown): Promise<Concern | undefined> {
    const policy = this.run.plan.screening?.policy
    if (!policy || this.run.plan.catalog.builtinNames.includes(call.member.id)) return undefined
    const turn = Promise.resolve(this.lastTurn).then(() => this.ask(policy, call, input))
    this.lastTurn = turn.catch(() => {})
    return turn
  }

  /** A write that the policy let through will never start. */
  withdraw({ id }: Call): void {
    this.writes?.delete(id)
  }

  /** Before a tool runs, so that none of its text can reach the model while the conversation lacks its labels. */
  async remember(call: Call): Promise<void> {
    const { seen } = this.run.plan.screening ?? {}
    const labels = [...(call.member.labels ?? []), ...this.inheritedBy(call.member.id)]
    if (!seen || labels.length === 0) return
    // Read first, or a sibling call would see the label of a reply that has not come.
    const known = await this.conversationLabels()
    const remembered = (this.remembered ??= new Map<string, Promise<void>>())
    for (const label of labels.filter((each) => !known.includes(each))) {
      if (!remembered.has(label)) remembered.set(label, seen.add(call.conversation, label))
      await remembered
        .get(label)!
        .catch((thrown: Error) => (remembered.delete(label), Promise.reject(thrown)))
    }
  }

  /** As they were when the run first needed them. */
  conversationLabels(): Promise<string[]> {
    const { plan, request } = this.run
    return (this.ofConversation ??= Promise.resolve(
      plan.screening?.seen.of(request.caller.conversation) ?? [],
    ).catch((thrown: Error) => ((this.ofConversation = undefined), Promise.reject(thrown))))
  }

  private inheritedBy(toolId: string): readonly string[] {
    return (this.inherited && Object.hasOwn(this.inherited, toolId) && this.inherited[toolId]) || []
  }

  private async ask(policy: Policy, call: Call, args: unknown): Promise<Concern | undefined> {
    const { run } = this
    const { id: tool } = call.member
    const writes = await this.writesSoFar()
    let answer: unknown
    try {
      const seen = [...new Set([...(await this.conversationLabels()), ...this.met])].sort()
      if (run.ended) throw new Error('the run had ended')
      const json = run.core.origins(argumentsOf(call))
      if (json === '') throw new Error('its arguments were too large to trace')
      const origins = JSON.parse(json) as Record<string, string[]>
      const { context, isWrite: write } = call
      answer = await policy({ tool, args, write, context, seen, origins, writes: [...writes.values()] })
    } catch (thrown) {
      throw denial(call, `the policy failed (${messageOf(thrown)})`)
    }
    if (answer === 'deny' || (isObject(answer) && 'deny' in answer)) {
      const reason =
        isObject(answer) && typeof answer.deny === 'string' && answer.deny ? ` (${answer.deny})` : ''
      throw denial(call, `the policy denied it${reason}. Do not try it again`)
    }
    if (answer !== 'allow' && answer !== 'ask')
      throw denial(
        call,
        `the policy must answer "allow", "ask", "deny" or { deny }, got ${describeValue(answer)}`,
      )
    if (call.isWrite) writes.set(call.id, { tool, args })
    return answer === 'ask' ? { need: Need.POLICY, reason: 'the policy asks for it' } : undefined
  }

  /** With those that were made before a resume, or by the run that this one retries. */
  private async writesSoFar(): Promise<Map<number, PolicyWrite>> {
    const { core, plan } = this.run
    const writes = (this.writes ??= new Map<number, PolicyWrite>())
    const reported = JSON.parse(core.writesFrom(this.unreported)) as {
      writes: (PolicyWrite & { id: number })[]
      next: number
    }
    this.unreported = reported.next
    for (const { id, tool, args } of reported.writes) {
      if (writes.has(id) || plan.catalog.builtinNames.includes(tool)) continue
      const member = plan.members.find((each) => each.id === tool)
      const parse = async (): Promise<unknown> => (member?.tool.parse ? member.tool.parse(args) : args)
      writes.set(id, { tool, args: await parse().catch(() => args) })
    }
    return writes
  }
}

// One tool call on the host: the tool's own validator, approval, its turn, and the tool.
import type { Settings } from '../api/config.js'
import type { Member } from '../api/toolset.js'
import { isThenable, messageOf, namedError } from '../base/objects.js'
import { CallRefusal } from '../tools/endings.js'
import type { CallScope } from '../tools/host-tool.js'
import type { ToolContext } from '../tools/types.js'
import type { RunControl } from '../transports/contract.js'
import { passTurn, takeTurn } from './serial-groups.js'
import { type Approver, CALLER_APPROVAL } from './types.js'

/** The least time for which a call that ignores its abort signal keeps its turn. */
const MIN_GRACE_MS = 1000

/** What a call needs from its run. */
export interface CallOwner {
  readonly settings: Settings
  readonly id: string
  /** Called once the run has its outcome. */
  readonly whenOver: Set<() => void>
}

export class Call implements CallScope {
  /** Whether the tool itself was reached. */
  started = false
  readonly raw = false
  readonly maxReplyBytes = 2 ** 25
  warn(): void {}
  returned(): void {}
  whileAsking<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    return this.control.whilePaused(ask)
  }

  constructor(
    private readonly owner: CallOwner,
    private readonly control: RunControl,
    readonly member: Member,
    readonly id: number,
    readonly args: unknown,
    public context: ToolContext,
  ) {}

  get callId(): string {
    return `${this.owner.id}-${this.id}`
  }

  /** A tool that needs no waiting is called at once, and its own reply or promise is handed back. */
  perform(): unknown {
    const { tool, turn } = this.member
    const input = tool.parse ? tool.parse(this.args) : this.args
    if (tool.needsApproval || turn || isThenable(input)) return this.performAfterWaits(input)
    this.started = true
    return tool.execute(input, this)
  }

  private async performAfterWaits(parsed: unknown): Promise<unknown> {
    const { tool, turn } = this.member
    const input = isThenable(parsed) ? await parsed : parsed
    if (tool.needsApproval && (await tool.needsApproval(input, this))) await this.getApproval(input)
    if (!turn) return this.start(input)
    const wait = takeTurn(turn)
    if (wait) await wait
    return this.holdingTurn(turn, input)
  }

  private throwIfOver(): void {
    if (this.control.ended) throw namedError('AbortError', `${this.member.id} did not run: the run had ended`)
  }

  private start(input: unknown): unknown {
    this.throwIfOver()
    this.started = true
    return this.member.tool.execute(input, this)
  }

  /** A call that outlives its run keeps its turn for another timeout, so that one that hangs cannot block for good. */
  private async holdingTurn(turn: string | object, input: unknown): Promise<unknown> {
    let held = true
    let grace: ReturnType<typeof setTimeout> | undefined
    function release(): void {
      if (held) passTurn(turn)
      held = false
    }
    const startGrace = (): void => {
      grace = setTimeout(release, Math.max(this.owner.settings.timeout, MIN_GRACE_MS))
      grace.unref?.()
    }
    this.owner.whenOver.add(startGrace)
    try {
      return await this.start(input)
    } finally {
      this.owner.whenOver.delete(startGrace)
      clearTimeout(grace)
      release()
    }
  }

  private async getApproval(args: unknown): Promise<void> {
    const { context, control } = this
    const onApproval =
      this.owner.settings.onApproval ?? (context as { [CALLER_APPROVAL]?: Approver })[CALLER_APPROVAL]
    const tool = this.member.id
    const deny = (why: string): Error =>
      new CallRefusal('denied', `${tool} needs approval and did not run: ${why}`)
    if (!onApproval) throw deny('nobody can be asked, as this code mode has no onApproval')
    this.throwIfOver()
    let answer: unknown
    try {
      answer = await control.whilePaused(() =>
        onApproval({
          runId: this.owner.id,
          callId: this.callId,
          tool,
          args,
          context,
          abortSignal: control.signal,
        }),
      )
    } catch (thrown) {
      throw deny(`asking failed (${messageOf(thrown)})`)
    }
    if (answer === false) throw deny('the call was denied. Do not try it again')
    if (answer !== true) throw deny(`onApproval answered with ${typeof answer}, and only true approves`)
  }
}

// `mode.undo`: takes back a run's writes, last first. The journal has each undo's intent before it starts, so a host
// that dies leaves at most one whose outcome is unknown, and that one is not made again.
import { messageOf, namedError } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import { Effect } from '../core/constants.js'
import type { Caller } from '../run/caller.js'
import { toolContext } from '../run/context.js'
import { EFFECTS } from '../run/effects.js'
import type { Member } from '../run/plan.js'
import type { UndoneWrite, UndoReport } from '../run/types.js'
import { withinTimeout } from '../base/timeout.js'
import { needVersion2 } from '../stores/features.js'
import type { PacedCall } from '../tools/pacing/index.js'
import type { ToolContext } from '../tools/types.js'
import { isErrorString, writeFailureInReply, writeFailureOf } from '../tools/write-state.js'
import { GIVEN_UP_FOR_UNDO } from './chain.js'
import { scopeOf, type Storage } from './durable-call.js'
import { type MadeWrite, type MadeWrites, undoIdOf, withMadeWrites } from './made-writes.js'

const MAX_ERROR_LENGTH = 2000
const UNSETTLED = {
  name: 'UnknownOutcomeError',
  message: 'An earlier undo of it may have taken effect. Check, and say so with runs.settle',
}

type Ending = { effect: number; error?: { name: string; message: string } }

function failedEnding(failure: keyof typeof EFFECTS, thrown: unknown): Ending {
  const name = thrown instanceof Error ? thrown.name : 'Error'
  return { effect: EFFECTS[failure], error: { name, message: messageOf(thrown).slice(0, MAX_ERROR_LENGTH) } }
}

/** An undo is judged as any write is. */
async function endingOfCall(call: () => unknown): Promise<Ending> {
  try {
    const reply = await call()
    if (isErrorString(reply)) throw new Error(reply)
    const failure = writeFailureInReply(reply)
    return failure ? failedEnding(failure, JSON.stringify(reply)) : { effect: Effect.DONE }
  } catch (thrown) {
    return failedEnding(writeFailureOf(thrown), thrown)
  }
}

function reasonToStand({ state, isWhole, tool }: MadeWrite, member: Member | undefined): string | undefined {
  if (state === 'unknown') return 'Its outcome is unknown. Check, and say so with runs.settle'
  if (!member) return `This code mode has no tool ${tool}`
  if (!member.undo) return 'Its tool has no undo'
  return isWhole ? undefined : 'The record lacks its arguments or its result'
}

function shown({ tool, args, state, callId, result, error }: MadeWrite): UndoneWrite {
  return {
    tool,
    args,
    state: state as UndoneWrite['state'],
    callId,
    ...(result !== undefined && { result }),
    ...(error && { error }),
  }
}

class Undoing {
  private readonly report: UndoReport = { undone: [], failed: [], standing: [] }
  private readonly signal: AbortSignal

  constructor(
    private readonly storage: Storage,
    private readonly members: readonly Member[],
    private readonly writes: MadeWrites,
    private readonly caller: Caller,
  ) {
    this.signal = (caller.context.abortSignal as AbortSignal | undefined) ?? new AbortController().signal
  }

  async run(): Promise<UndoReport> {
    await this.giveUpOpenRun()
    for (const write of this.writes.all.toReversed()) if (write.state !== 'failed') await this.take(write)
    return this.report
  }

  /** If it were resumed, it would go on as if its writes still stood. */
  private async giveUpOpenRun(): Promise<void> {
    const { chain, all } = this.writes
    if (!chain.isLastOpen || (chain.hasEnded && chain.last === chain.latest)) return
    needVersion2(this.storage.store, 'undo of a run that has not ended')
    const summary = { error: GIVEN_UP_FOR_UNDO, writes: all.length, isUndone: true }
    await this.writes.commit('', [{ runId: chain.last.runId, status: 'failed', summary }])
  }

  private async take(write: MadeWrite): Promise<void> {
    if (write.undo === 'done') return this.list(write, { effect: Effect.DONE })
    if (write.undo === 'unknown') return this.list(write, { effect: Effect.UNKNOWN, error: UNSETTLED })
    const member = this.members.find(({ id }) => id === write.tool)
    const reason = reasonToStand(write, member) ?? this.reasonToStop()
    if (reason !== undefined) return void this.report.standing.push({ ...shown(write), reason })
    this.list(write, await this.paced(write, member!))
  }

  private reasonToStop(): string | undefined {
    if (this.signal.aborted) return 'The undo was aborted'
    return this.storage.live.isDraining ? 'This host is shutting down. Run the undo again' : undefined
  }

  private list(write: MadeWrite, { effect, error }: Ending): void {
    const state = effect === Effect.DONE ? 'done' : effect === Effect.UNKNOWN ? 'unknown' : 'failed'
    const undo = { callId: undoIdOf(write), state, ...(error && { error }) } as const
    this.report[state === 'done' ? 'undone' : 'failed'].push({ ...shown(write), undo })
  }

  /** Under the tool's own rate and `serial`. Rejects only for a fault of the store. */
  private async paced(write: MadeWrite, member: Member): Promise<Ending> {
    const { signal, caller, storage } = this
    const call: PacedCall = {
      signal,
      timeoutMs: storage.timeout,
      party: caller.ledgerKey,
      sharedLimits: storage.store.sharedLimits,
      waitsFor() {},
    }
    let performing: Promise<Ending> | undefined
    try {
      const undo = await member.undo!({ args: write.args, result: write.result, isRaw: write.raw === true })
      // It does not throw to pacing, which would try again.
      const attempt = (starting?: () => void): Promise<unknown> =>
        (performing = this.perform(write, undo, starting)).catch(() => undefined)
      await (member.pacing ? member.pacing.run(attempt, call) : attempt())
    } catch (thrown) {
      return failedEnding('failed', thrown)
    }
    return performing!
  }

  private async perform(
    write: MadeWrite,
    undo: (context: ToolContext) => unknown,
    starting?: () => void,
  ): Promise<Ending> {
    const { writes, caller, storage } = this
    const codeMode = { runId: writes.chain.run.runId, callId: undoIdOf(write) }
    await writes.record(write, 'undo', Effect.UNKNOWN, '')
    starting?.()
    let running!: Promise<Ending>
    const record = ({ effect, error }: Ending): Promise<void> =>
      writes.recordLate(write, effect, error ? JSON.stringify(error) : '')
    // The caller's abort starts no further undo, and lets this one finish.
    const ending = await withinTimeout(storage.timeout, undefined, (signal) => {
      return (running = endingOfCall(() => undo({ ...toolContext(caller.context, { signal }), codeMode })))
    }).catch((thrown: unknown) => {
      void running.then((late) => (late.effect === Effect.DONE ? record(late) : undefined))
      return failedEnding('unknown', thrown)
    })
    if (ending.effect === Effect.UNKNOWN) return ending
    await writes
      .record(write, 'undo', ending.effect, ending.error ? JSON.stringify(ending.error) : '')
      .catch(async (thrown: unknown) => {
        await record(ending)
        throw thrown
      })
    return ending
  }
}

export async function undoRun(
  storage: Storage,
  members: readonly Member[],
  runId: string,
  caller: Caller,
): Promise<UndoReport> {
  if (typeof runId !== 'string') throw wrongOption('undo', 'runId', 'a string', runId)
  return withMadeWrites(storage, scopeOf(storage, caller.conversation), runId, (writes) =>
    new Undoing(storage, members, writes, caller).run().catch((thrown: unknown) => {
      const message = `The undo has stopped part-way. Run it again, which repeats nothing. ${messageOf(thrown)}`
      throw namedError(thrown instanceof Error ? thrown.name : 'Error', message)
    }),
  )
}

// `mode.runs.settle`: the host's word on a write, or an undo, whose outcome was unknown.
import { namedError } from '../base/objects.js'
import { checkOptionNames, describeValue, wrongOption } from '../base/options.js'
import { Effect } from '../core/constants.js'
import type { WriteVerdict } from '../run/types.js'
import type { StoreScope } from '../stores/store.js'
import { serialize } from '../values/serialize.js'
import type { Storage } from './durable-call.js'
import { undoIdOf, withMadeWrites } from './made-writes.js'

const OWNER = 'runs.settle'
const FOUND_NOT_MADE = JSON.stringify({
  name: 'Error',
  message: 'The host has found that this call had no effect',
})

export async function settle(
  storage: Storage,
  scope: StoreScope,
  runId: string,
  callId: string,
  verdict: WriteVerdict,
): Promise<void> {
  checkOptionNames(OWNER, verdict, ['state', 'result'])
  const { state, result } = verdict
  if (state !== 'done' && state !== 'failed') throw wrongOption(OWNER, 'state', "'done' or 'failed'", state)
  if (state === 'failed' && result !== undefined)
    throw new TypeError(`${OWNER}: a write that has failed has no result`)
  const json =
    state === 'done' ? (serialize(result, { maxLength: storage.maxJournalBytes }) ?? '') : FOUND_NOT_MADE

  return withMadeWrites(storage, scope, runId, async (writes) => {
    const write = writes.all.find(
      (each) => each.callId === callId || (each.undo && undoIdOf(each) === callId),
    )
    if (!write)
      throw namedError('NotFoundError', `${OWNER}: run ${runId} has made no write ${describeValue(callId)}`)
    const about = write.callId === callId ? 'write' : 'undo'
    const known = about === 'write' ? write.state : write.undo
    if (known === state) return
    if (known !== 'unknown')
      throw namedError('ValidationError', `${OWNER}: ${callId} is not unknown, but ${known}`)
    await writes.record(write, about, state === 'done' ? Effect.DONE : Effect.FAILED, json)
  })
}

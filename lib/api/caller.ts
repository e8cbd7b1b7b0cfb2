// Makes the `Caller` of a run from a context, the same way for every framework.
import type { Delivery, Entry } from '../adapters/shared/entry.js'
import { messagesOf, runsIn, threadIdOf } from '../adapters/shared/history.js'
import { idOf } from '../base/ids.js'
import { type Fields, isObject } from '../base/objects.js'
import type { Caller } from '../run/caller.js'
import { callScopeOf } from '../tools/host-tool.js'
import type { ModeSettings } from './config.js'
import { callerContext } from './context.js'
import { conversationName } from './conversation.js'

/** Starts each ledger key that is no conversation. */
const UNNAMED = '\n'

/** A signal says nothing of who is calling. */
function isBlank(given: Fields): boolean {
  const keys = Reflect.ownKeys(given)
  return keys.length === 1 && keys[0] === 'abortSignal'
}

function unnamedKey(given: unknown, agentRun: Delivery['agentRun']): string {
  if (typeof agentRun === 'string') return `${UNNAMED}run ${agentRun}`
  const holder = agentRun ?? (isObject(given) && !isBlank(given) ? given : undefined)
  return holder ? `${UNNAMED}object ${idOf(holder)}` : `${UNNAMED}bare`
}

export function callerReader({ id, conversation: nameOf }: ModeSettings): Entry['callerOf'] {
  return (given, { agentRun, ...delivery } = {}) => {
    const context = callerContext(given)
    // A code mode that is a tool of another serves the same caller, in a call of its own.
    const outer = callScopeOf(context)?.caller as Caller | undefined
    const { approver, onSignal, mcpClient, isAway } = outer ?? {}
    const caller = { approver, onSignal, mcpClient, isAway, ...delivery, context }
    const conversation = nameOf
      ? conversationName(id, nameOf(context), context)
      : delivery.conversation || threadIdOf(context)
    if (conversation !== undefined) {
      const ledgerKey = conversation.startsWith(UNNAMED) ? UNNAMED + conversation : conversation
      return { ...caller, conversation, ledgerKey: (!nameOf && delivery.ledgerKey) || ledgerKey }
    }
    const ledgerKey = outer?.ledgerKey ?? unnamedKey(given, agentRun)
    return {
      ...caller,
      conversation,
      ledgerKey,
      earlierRuns: delivery.earlierRuns ?? runsIn(messagesOf(context)),
    }
  }
}

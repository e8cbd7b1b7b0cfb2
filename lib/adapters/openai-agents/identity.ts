// Which run of an agent this is, and which call. The SDK gives a run no id, and its saved state can be run twice.
// So an id is put where the state keeps it, which is among its approvals: of a tool that does not exist.
import { idOf, newId } from '../../base/ids.js'
import { callKey } from '../shared/call-key.js'
import type { Delivery } from '../shared/entry.js'
import type { Sdk } from './sdk.js'

const HOLDER = 'codemode_isolate_run'

function agentRunOf(runContext: Sdk.RunContext): string | undefined {
  const approved = runContext.toJSON?.().approvals[HOLDER]?.approved
  return Array.isArray(approved) ? approved[0] : undefined
}

/** For `isEnabled`, which the SDK calls before it asks the model, and so before any state is saved. */
export function nameAgentRun(runContext: Sdk.RunContext | undefined, agent: unknown): void {
  if (!runContext?.approveTool || agentRunOf(runContext) !== undefined) return
  const rawItem = { type: 'function_call', name: HOLDER, callId: newId(), arguments: '{}' }
  runContext.approveTool({ rawItem, agent, name: HOLDER, toolName: HOLDER } as Sdk.RunToolApprovalItem)
}

export async function identityOf(
  toolName: string,
  input: unknown,
  runContext: Sdk.RunContext | undefined,
  callId: string | undefined,
): Promise<Pick<Delivery, 'key' | 'agentRun'>> {
  if (!runContext) return {}
  const agentRun = agentRunOf(runContext)
  if (callId === undefined) return { agentRun: agentRun ?? runContext }
  const isApproved = runContext.isToolApproved?.({ toolName, callId }) === true
  // Only an approved call outlives its turn. Older versions of the SDK let a later turn reuse an id.
  const turn = isApproved ? undefined : runContext.usage?.requests
  const isNamed = agentRun !== undefined || isApproved
  const key = await callKey(['openai-agents', isNamed ? agentRun : idOf(runContext), turn, callId], input)
  return { key, agentRun: agentRun ?? runContext }
}

// The AI SDK cannot pause inside a tool, and its state is the messages. So the loop stops, and a result is replaced.
import type { ModelMessage, ToolResultPart } from 'ai'
import { isObject } from '../../base/objects.js'
import { wrongOption } from '../../base/options.js'
import type { CodeModeOutcome, PendingCall } from '../../base/outcome.js'
import type { ApprovalDecision } from '../../run/types.js'
import type { AgentTool } from '../../tools/types.js'
import { entryOf } from '../shared/entry.js'
import { answered } from '../shared/pausing.js'
import { installedSdkOutput } from './version.js'

export interface ResumedMessages {
  /** A copy, with each run's new outcome in place of its pause. */
  messages: ModelMessage[]
  /** While there are any, ask again and leave the model alone. */
  pending: PendingCall[]
  /** The new outcomes, for a UI. */
  toolResults: { toolCallId: string; output: CodeModeOutcome }[]
}

const OWNER = 'resumeMessages'

function pausedRunId(output: unknown): string | undefined {
  if (!isObject(output) || !isObject(output.error) || output.error.name !== 'Paused') return undefined
  return Array.isArray(output.pending) && typeof output.runId === 'string' ? output.runId : undefined
}

/** For `stopWhen`: a program of the last step waits for approval. */
export function isPaused({
  steps,
}: {
  steps: readonly { toolResults: readonly { output: unknown }[] }[]
}): boolean {
  return steps.at(-1)?.toolResults.some(({ output }) => pausedRunId(output) !== undefined) ?? false
}

/** Goes on with the runs of `tool` that are paused in `messages`. `context` is what the SDK would give the tool. */
export async function resumeMessages(
  tool: AgentTool<{ code: string }, CodeModeOutcome>,
  messages: readonly ModelMessage[],
  decisions: Record<string, ApprovalDecision>,
  context: object = {},
): Promise<ResumedMessages> {
  const entry = isObject(tool) ? entryOf(tool) : undefined
  if (!entry?.stored)
    throw wrongOption(OWNER, 'the first argument', 'the `tool` of a code mode with a store', tool)
  if (!Array.isArray(messages as unknown)) throw wrongOption(OWNER, 'messages', 'an array', messages)
  if (!isObject(decisions))
    throw wrongOption(OWNER, 'decisions', 'an object of decisions by callId', decisions)

  const paused = []
  for (const [at, { role, content }] of messages.entries()) {
    for (const part of role === 'tool' ? content : []) {
      if (typeof part === 'string' || part.type !== 'tool-result' || part.toolName !== tool.id) continue
      const runId = part.output.type === 'json' ? pausedRunId(part.output.value) : undefined
      if (runId === undefined) continue
      const caller = entry.callerOf({
        toolCallId: part.toolCallId,
        messages: messages.slice(0, Math.max(at - 1, 0)),
        ...context,
      })
      // The messages may come from a browser, and show only some of the calls.
      const run = await entry.stored.runsOf(caller).get(runId)
      if (run) paused.push({ part, caller, run })
    }
  }
  if (paused.length === 0) {
    throw new Error(
      `${OWNER}: the messages hold no paused run of ${tool.id} that this conversation has. Pass model messages, ` +
        "the context that names the conversation, and use the tool's id as its key in `tools`",
    )
  }
  const known = new Set(
    paused.flatMap(({ run }) => [...run.pending, ...run.calls].map(({ callId }) => callId)),
  )
  const stray = Object.keys(decisions).find((callId) => !known.has(callId))
  if (stray !== undefined) throw wrongOption(OWNER, 'each key of decisions', "a pending call's callId", stray)

  const resumed: ResumedMessages = { messages: [], pending: [], toolResults: [] }
  const replaced = new Map<unknown, ToolResultPart>()
  for (const { part, caller, run } of paused) {
    const own = run.pending.filter(({ callId }) => Object.hasOwn(decisions, callId))
    const chosen = Object.fromEntries(own.map(({ callId }) => [callId, decisions[callId]!]))
    const { outcome, request } = await answered(entry.stored, run, chosen, caller)
    if (!outcome || request?.problem) throw new Error(`${OWNER}: try again later. ${request?.problem}`)
    resumed.pending.push(...(request?.pending ?? []))
    resumed.toolResults.push({ toolCallId: part.toolCallId, output: outcome })
    replaced.set(part, { ...part, output: (await installedSdkOutput(outcome)) as ToolResultPart['output'] })
  }
  resumed.messages = messages.map((message) =>
    message.role === 'tool'
      ? { ...message, content: message.content.map((part) => replaced.get(part) ?? part) }
      : message,
  )
  return resumed
}

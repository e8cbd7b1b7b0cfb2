// A paused run as a LangGraph interrupt. LangGraph goes on by running the whole node again.
import type * as LangGraph from '@langchain/langgraph'
import type { Fields } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import { CALL_KEY, type DurableRuns, HAS_PAUSED } from '../../run/types.js'
import { answered, callKey, decisionsOf, type Step, stepOf } from '../shared/pausing.js'

/** By node, the last of its code calls. They ask in the order in which they began, as LangGraph numbers its answers. */
const lastCalls = new Map<string, Promise<unknown>>()

/** Names one step of one node, the same each time that it is run. Undefined outside a graph with a thread. */
export function nodeOf({ configurable }: Fields): string | undefined {
  const { thread_id: thread, checkpoint_ns: place } = (configurable ?? {}) as Fields
  return thread !== undefined && place ? JSON.stringify([thread, place]) : undefined
}

async function loadLangGraph(): Promise<typeof LangGraph> {
  try {
    return await import('@langchain/langgraph')
  } catch (cause) {
    throw new Error(`A code mode with a store cannot load "@langchain/langgraph": ${String(cause)}`, {
      cause,
    })
  }
}

/** What `value` was when the node first got here. */
async function remembered<Value>(value: Value): Promise<Value> {
  const { task } = await loadLangGraph()
  return (await task('code_mode', () => Promise.resolve({ value }))()).value
}

/** Each question is remembered, so that an earlier answer covers only the calls that it was given for. */
async function ask(first: CodeModeOutcome, durable: DurableRuns, context: Fields): Promise<CodeModeOutcome> {
  const { interrupt } = await loadLangGraph()
  let step: Step = stepOf(first)
  for (;;) {
    const asked = await remembered(step.request ?? null)
    if (!asked && !step.request) return step.outcome
    if (!asked) continue
    let answer: unknown
    try {
      answer = interrupt(asked)
    } catch (thrown) {
      if ((thrown as Fields).lc_error_code === 'MISSING_CHECKPOINTER') return first
      throw thrown
    }
    const shown = new Set(asked.pending.map(({ callId }) => callId))
    if (step.request?.pending.some(({ callId }) => shown.has(callId)))
      step = await answered(durable, step.request, decisionsOf(answer, asked.pending), context)
  }
}

export function executeInGraph(
  start: (context: object) => Promise<CodeModeOutcome>,
  durable: DurableRuns,
  input: unknown,
  context: Fields,
  node: string,
): Promise<CodeModeOutcome> {
  const earlier = lastCalls.get(node)
  async function execute(): Promise<CodeModeOutcome> {
    // A node's own call has no id, and may be one of several with the same program.
    const id = context.toolCallId ?? (await remembered(crypto.randomUUID()))
    const outcome = await start({ ...context, [CALL_KEY]: await callKey(['langgraph', node, id], input) })
    if (!stepOf(outcome).request && !(HAS_PAUSED in outcome)) return outcome
    await earlier
    return ask(outcome, durable, context)
  }
  const call = execute()
  // Rejects with the first interrupt, which the later calls then share.
  const all = Promise.allSettled([earlier, call]).then(() => Promise.all([earlier, call]))
  lastCalls.set(node, all)
  const forget = (): void => void (lastCalls.get(node) === all && lastCalls.delete(node))
  all.then(forget, forget)
  return call
}

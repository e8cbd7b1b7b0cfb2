// A paused run as a LangGraph interrupt. LangGraph goes on by running the whole node again.
import type * as LangGraph from '@langchain/langgraph'
import type { Fields } from '../../base/objects.js'
import type { CodeModeOutcome } from '../../base/outcome.js'
import { HAS_PAUSED } from '../../run/types.js'
import { callKey } from '../shared/call-key.js'
import { isOutOfReach } from '../shared/waiting.js'
import type { Delivery, Entry } from '../shared/entry.js'
import { answered, approvesAll, decisionsOf, type Step, stepOf } from '../shared/pausing.js'

/** The code calls that one node has under way. */
interface NodeCalls {
  /** Their programs, each up to its end or its pause. */
  programs: Promise<unknown>[]
  /** They ask in the order in which they began, as LangGraph numbers its answers. */
  last?: Promise<unknown>
}

/** One `invoke` or `stream` of a graph. Calls that an interrupt left behind must not hold up the next. */
interface Invocation {
  nodes: Map<string, NodeCalls>
  /** It has taken a yes to all. If that is sent again, LangGraph gives it to whichever pause is open then. */
  needsCallIds?: boolean
}

const invocations = new WeakMap<object, Invocation>()

/** An invocation is known by its `writer`. */
function invocationOf({ writer }: Fields): Invocation {
  const holder = typeof writer === 'function' ? writer : invocations
  if (!invocations.has(holder)) invocations.set(holder, { nodes: new Map() })
  return invocations.get(holder)!
}

/** Names one step of one node, the same each time that it is run. Undefined outside a graph with a thread. */
export function nodeOf({ configurable }: Fields): string | undefined {
  const { thread_id: thread, checkpoint_ns: place } = (configurable ?? {}) as Fields
  return thread !== undefined && place ? JSON.stringify([thread, place]) : undefined
}

async function loadLangGraph(): Promise<typeof LangGraph> {
  try {
    return await import('@langchain/langgraph')
  } catch (cause) {
    throw new Error(`A code mode in a graph cannot load "@langchain/langgraph": ${String(cause)}`, {
      cause,
    })
  }
}

/** What `value` was when the node first got here. */
async function remembered<Value>(value: Value): Promise<Value> {
  const { task } = await loadLangGraph()
  return (await task('code_mode', () => Promise.resolve({ value }))()).value
}

/** The same each time that the node is run. */
export async function keyInNode(input: unknown, context: Fields, node: string): Promise<string> {
  // A node's own call has no id, and may be one of several with the same program.
  const id = context.toolCallId ?? (await remembered(crypto.randomUUID()))
  return callKey(['langgraph', node, id], input)
}

/** Each question is remembered, so that an earlier answer covers only the calls that it was given for. */
async function ask(first: CodeModeOutcome, entry: Entry, context: Fields): Promise<CodeModeOutcome> {
  const { interrupt } = await loadLangGraph()
  let step: Step = stepOf(first)
  // Then only the remembered questions say where the run stands.
  let isUnknown = isOutOfReach(first)
  const invocation = invocationOf(context)
  for (;;) {
    const { needsCallIds } = invocation
    const asked = await remembered(
      step.request ? { ...step.request, ...(needsCallIds && { needsCallIds }) } : null,
    )
    if (!asked && !step.request) return step.outcome
    if (!asked) continue
    let answer: unknown
    try {
      answer = interrupt(asked)
    } catch (thrown) {
      if ((thrown as Fields).lc_error_code === 'MISSING_CHECKPOINTER') return first
      throw thrown
    }
    invocation.needsCallIds ||= asked.needsCallIds || approvesAll(answer)
    const shown = new Set(asked.pending.map(({ callId }) => callId))
    const request = isUnknown ? asked : step.request
    if (!request?.pending.some(({ callId }) => shown.has(callId))) continue
    step = await answered(entry.stored!, request, decisionsOf(answer, asked), entry.callerOf(context))
    isUnknown &&= step.request?.problem !== undefined
  }
}

export function executeInGraph(
  start: (delivery: Delivery) => Promise<CodeModeOutcome>,
  entry: Entry,
  input: unknown,
  context: Fields,
  node: string,
): Promise<CodeModeOutcome> {
  const { nodes } = invocationOf(context)
  const calls = nodes.get(node) ?? { programs: [] }
  const earlier = calls.last
  const program = keyInNode(input, context, node).then((key) => start({ key }))
  const call = program.then(async (outcome) => {
    if (!stepOf(outcome).request && !(HAS_PAUSED in outcome) && !isOutOfReach(outcome)) return outcome
    // An interrupt ends the graph's run at once, and the process may then exit under the other programs.
    await Promise.allSettled(calls.programs)
    await earlier
    return ask(outcome, entry, context)
  })
  // Rejects with the first interrupt, which the later calls then share.
  const last = Promise.allSettled([earlier, call]).then(() => Promise.all([earlier, call]))
  calls.programs.push(program)
  calls.last = last
  nodes.set(node, calls)
  const forget = (): void => void (calls.last === last && nodes.delete(node))
  last.then(forget, forget)
  return call
}

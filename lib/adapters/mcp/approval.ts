// Puts the calls that wait for approval to a person, as few questions as possible.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Fields, isObject } from '../../base/objects.js'
import type { ApprovalAnswer, ApprovalDecision, ApprovalRequest, Approver } from '../../run/types.js'
import type { McpQuestion } from '../../sources/mcp/caller.js'
import { groupLines, MAX_LISTED_CALLS } from '../shared/plan-view.js'

const MAX_SHOWN_VALUE = 2000
/** Calls past this go into the next question: an answer covers only what was shown. */
const MAX_QUESTION = 24_000
/** The calls of one `Promise.all` reach the host within this of each other. */
const GATHER_MS = 25

export type Call = Pick<ApprovalRequest, 'tool' | 'args' | 'reason'>

/** Long strings are cut one by one, so that none can push another argument out of sight. */
export function shownArguments(args: unknown, indent?: number): string {
  const shorten = (_key: string, value: unknown): unknown => {
    if (typeof value === 'bigint') return String(value)
    if (typeof value !== 'string' || value.length <= MAX_SHOWN_VALUE) return value
    return `${value.slice(0, MAX_SHOWN_VALUE)}… (${value.length - MAX_SHOWN_VALUE} more characters)`
  }
  return JSON.stringify(args, shorten, indent) ?? '{}'
}

/** How many of the first calls one question can show. */
export function countThatFits(calls: readonly Call[]): number {
  let size = 0
  const end = calls.findIndex(({ args }) => (size += shownArguments(args).length) > MAX_QUESTION)
  return end < 0 ? calls.length : Math.max(end, 1)
}

export function approvalQuestion(calls: readonly Call[]): string {
  const why = ({ reason }: Call): string => (reason === undefined ? '' : `\nAsked because: ${reason}`)
  if (calls.length === 1)
    return `Allow ${calls[0]!.tool} to run with these arguments?\n${shownArguments(calls[0]!.args, 2)}${why(calls[0]!)}`
  const lines = calls.map(
    (call, index) => `${index + 1}. ${call.tool} ${shownArguments(call.args)}${why(call)}`,
  )
  return `Allow these ${calls.length} calls to run?\n${lines.join('\n')}`
}

/** Accepting the form is the yes. */
export function approvalForm(calls: readonly Call[]): McpQuestion {
  const tools = [...new Set(calls.map(({ tool }) => tool))].join(', ')
  const description = `Also allow every later call of ${tools} in this program, without asking.`
  const remaining = { type: 'boolean', title: 'Allow the rest', description, default: false }
  return {
    method: 'elicitation/create',
    params: {
      message: approvalQuestion(calls),
      requestedSchema: { type: 'object', properties: { remaining } },
    },
  }
}

/** One question for a whole plan. Nothing else can be allowed with it. */
export function planForm(calls: readonly Call[], caveats: readonly string[]): McpQuestion {
  const isShort = calls.length <= MAX_LISTED_CALLS && countThatFits(calls) === calls.length
  const lines = isShort
    ? [approvalQuestion(calls)]
    : [`Allow this plan of ${calls.length} calls?`, ...groupLines(calls)]
  return {
    method: 'elicitation/create',
    params: {
      message: [...lines, ...caveats].join('\n'),
      requestedSchema: { type: 'object', properties: {} },
    },
  }
}

export function answerOf({ action, content }: Fields): ApprovalDecision {
  const { remaining, ...others } = isObject(content) ? content : ({} as Fields)
  const approved = action === 'accept' && !Object.values(others).includes(false)
  return { approved, remaining: approved && remaining === true }
}

interface Waiting {
  request: ApprovalRequest
  answer(answer: Promise<ApprovalAnswer>): void
}

/** Fires once none of the calls needs an answer any more. */
function allAborted(requests: ApprovalRequest[]): AbortSignal {
  const controller = new AbortController()
  const signals = [...new Set(requests.map((request) => request.abortSignal))]
  const check = (): void => void (signals.every((signal) => signal.aborted) && controller.abort())
  for (const signal of signals) signal.addEventListener('abort', check, { once: true })
  return controller.signal
}

/** For one run. It asks one question at a time, about all the calls that wait by then. */
export function gatheringApprover(
  ask: (calls: Call[], signal: AbortSignal) => Promise<ApprovalAnswer>,
): Approver {
  let queue: Waiting[] = []
  let isAsking = false

  function nextBatch(): Waiting[] {
    for (const { request, answer } of queue) if (request.abortSignal.aborted) answer(Promise.resolve(false))
    queue = queue.filter(({ request }) => !request.abortSignal.aborted)
    return queue.splice(0, countThatFits(queue.map(({ request }) => request)))
  }

  async function askAll(): Promise<void> {
    isAsking = true
    while (queue.length > 0) {
      for (let seen = 0; seen < queue.length; await sleep(GATHER_MS)) seen = queue.length
      const batch = nextBatch()
      if (batch.length === 0) continue
      const requests = batch.map(({ request }) => request)
      const answer = ask(requests, allAborted(requests))
      for (const waiting of batch) waiting.answer(answer)
      await answer.catch(() => {})
    }
    isAsking = false
  }

  return (request) =>
    new Promise((answer) => {
      queue.push({ request, answer })
      if (!isAsking) void askAll()
    })
}

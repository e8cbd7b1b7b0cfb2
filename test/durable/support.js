// A code mode with a store, on tools that keep their own account.
import assert from 'node:assert/strict'
import { createCodeMode, MemoryStore } from 'codemode-isolate'

export const CHAT = { chatId: 'one' }

/** `did` lists `[tool, args]` for each time that a tool was entered. A tool without `execute` gives its place in that list. */
export function durable(tools, own = {}, { transport, config } = {}) {
  const did = []
  const callIds = []
  const counted = (id, { execute = () => did.length, ...fields }) => ({
    ...fields,
    execute(args, context) {
      did.push([id, args])
      callIds.push(context.codeMode.callId)
      return execute(args, context)
    },
  })
  const whole = {
    tools: Object.fromEntries(Object.entries(tools).map(([id, tool]) => [id, counted(id, tool)])),
    store: new MemoryStore(),
    conversation: (context) => context.chatId,
    ...config,
    ...own,
  }
  const mode = createCodeMode(whole, transport)
  return {
    mode,
    config: whole,
    did,
    callIds,
    count: (tool) => did.filter(([id]) => id === tool).length,
    run: (code, failed, context = CHAT) =>
      mode.tool.execute({ code, ...(failed && { retryOf: failed.runId }) }, context),
    resume: (paused, decisions = approveAll(paused), context = CHAT) =>
      mode.resume(paused.runId, decisions, context),
  }
}

export const approveAll = ({ pending = [] }) =>
  Object.fromEntries(pending.map(({ callId }) => [callId, true]))

export function resultIn(outcome) {
  assert.equal(outcome.success, true, JSON.stringify(outcome).slice(0, 1000))
  return outcome.result
}

export function failing(outcome, name) {
  assert.equal(outcome.error?.name, name, JSON.stringify(outcome).slice(0, 1000))
  assert.equal(outcome.success, false)
  return outcome
}

export const lostReply = () => Promise.reject(Object.assign(new Error('lost'), { unknownOutcome: true }))

/** Takes `first` the first time, and `later` from then on. */
export function atFirst(first, later = () => 'ok') {
  let calls = 0
  return (...args) => (calls++ === 0 ? first : later)(...args)
}

/** A store whose methods go through `around(name, call, args)`. */
export function watchedStore(around, store = new MemoryStore()) {
  const method =
    (name) =>
    (...args) =>
      around(name, () => store[name](...args), args)
  return new Proxy({}, { get: (_, name) => (typeof store[name] === 'function' ? method(name) : store[name]) })
}

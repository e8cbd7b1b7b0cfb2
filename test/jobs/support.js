// A code mode with jobs, on tools that note what they really did.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCodeMode, MemoryStore } from 'codemode-isolate'

export const DAY_MS = 86_400_000
export const nap = (ms) => `await new Promise((r) => setTimeout(r, ${ms}));`

export async function until(holds, what = String(holds)) {
  for (const end = performance.now() + 60_000; !(await holds()); await sleep(10))
    assert.ok(performance.now() < end, `never: ${what}`)
}

/** Hosts that are given the same `world` share its store and its lists. */
export function openHost(t, { world = newWorld(), tools, jobs, transport, ...config } = {}) {
  const mode = createCodeMode(
    {
      tools: {
        send: { execute: (input, { user }) => (world.sent.push(user ? { ...input, user } : input), 'sent') },
        ...tools,
      },
      store: world.store,
      conversation: ({ chat = 'chat' }) => chat,
      jobs: {
        context: (chat) => ({ chat }),
        onOutcome: (outcome, { chat }) => void world.heard.push({ ...outcome, chat }),
        onError: (error) => world.errors.push(error),
        ...jobs,
      },
      ...config,
    },
    transport,
  )
  t.after(() => mode.drain({ graceMs: 0 }))
  const statusOf = async (runId, context) => (await mode.runs.get(runId, context)).status
  return {
    ...world,
    world,
    mode,
    statusOf,
    run: (code, context) => mode.tool.execute({ code }, context),
    reaches: (runId, status) => until(async () => (await statusOf(runId)) === status, status),
    async outcomeOf(runId) {
      await until(() => world.heard.some((outcome) => outcome.runId === runId), 'onOutcome')
      return world.heard.findLast((outcome) => outcome.runId === runId)
    },
  }
}

export const newWorld = (store = new MemoryStore()) => ({ store, sent: [], heard: [], errors: [] })

/** A tool that waits until the test opens it. */
export function gate(fields) {
  let open
  const opened = new Promise((resolve) => (open = resolve))
  const tool = { ...fields, calls: 0, open, execute: () => (tool.calls++, opened) }
  return tool
}

/** Moves this process's time of day on, which is also a MemoryStore's clock. */
export function skipTime(t) {
  const { now } = Date
  let skippedMs = 0
  t.mock.method(Date, 'now', () => now() + skippedMs)
  return (ms) => (skippedMs += ms)
}

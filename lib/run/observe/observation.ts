// Tells a run's watchers of each call's start and, once, of its end. A run that nobody watches has none of this.
import { attempt } from '../../base/hooks.js'
import { type Fields, isObject, isThenable, messageOf } from '../../base/objects.js'
import type { CallStatus, CodeModeOutcome } from '../../base/outcome.js'
import { CallRefusal } from '../../tools/endings.js'
import type { Call, CallOwner } from '../call.js'
import { eventWatcher } from './events.js'
import { mastraWatcherFor } from './mastra.js'
import { openTelemetry, openTelemetryWatcher } from './open-telemetry.js'
import type { CallEnd, CallStart, CallWatch, Watcher } from './watcher.js'

interface OpenCall {
  watches: CallWatch[]
  startedAt: number
  call?: Call
}

const REFUSALS: Record<string, CallStatus> = { NotAllowedError: 'not-allowed', ValidationError: 'invalid' }
const CUT_SHORT = { name: 'AbortError', message: 'the run ended first' }

function errorOf(thrown: unknown): NonNullable<CallEnd['error']> {
  const name = isObject(thrown) && typeof thrown.name === 'string' ? thrown.name : 'Error'
  return { name, message: messageOf(thrown) }
}

export class Observation {
  private readonly open = new Map<number, OpenCall>()
  private readonly invoked = new Set<number>()

  constructor(private readonly watchers: Watcher[]) {}

  perform(call: Call): unknown {
    const { id, args, member } = call
    this.invoked.add(id)
    const watches = this.begin({ id, tool: member.id, description: member.description, args }, call)
    let perform = (): unknown => call.perform()
    for (const { context, around } of watches) {
      const inner = perform
      if (around) perform = () => around(inner)
      if (context) call.context = { ...call.context, ...context }
    }
    const succeeded = (result: unknown): unknown => {
      this.end(id, { status: 'ok', result })
      return result
    }
    const failed = (thrown: unknown): never => {
      this.end(id, { status: thrown instanceof CallRefusal ? thrown.kind : 'error', error: errorOf(thrown) })
      throw thrown
    }
    try {
      const reply = perform()
      return isThenable(reply) ? reply.then(succeeded, failed) : succeeded(reply)
    } catch (thrown) {
      return failed(thrown)
    }
  }

  refused(id: number, tool: string, error: Error): void {
    if (this.invoked.has(id)) {
      for (const watcher of this.watchers) watcher.replyRefused?.(id, tool, errorOf(error))
      return
    }
    this.begin({ id, tool })
    this.end(id, { status: REFUSALS[error.name] ?? 'error', error: errorOf(error) })
  }

  finish(outcome: CodeModeOutcome | undefined): void {
    for (const [id, { call }] of this.open)
      this.end(id, { status: call?.started ? 'aborted' : 'skipped', error: CUT_SHORT })
    for (const watcher of this.watchers) attempt(() => watcher.finish?.(outcome))
  }

  private begin(start: CallStart, call?: Call): CallWatch[] {
    const watches = this.watchers.flatMap((watcher) => attempt(() => watcher.call(start)) ?? [])
    this.open.set(start.id, { watches, startedAt: performance.now(), call })
    return watches
  }

  private end(id: number, end: Omit<CallEnd, 'durationMs'>): void {
    const open = this.open.get(id)
    if (!open) return
    this.open.delete(id)
    const durationMs = performance.now() - open.startedAt
    for (const watch of open.watches) attempt(() => watch.end({ ...end, durationMs }))
  }
}

export function observe(
  owner: CallOwner,
  context: Fields | undefined,
  program: string,
): Observation | undefined {
  const { id: toolId, onEvent, recordArguments } = owner.settings
  const registry = openTelemetry()
  const mastraWatcher = mastraWatcherFor(context)
  if (!onEvent && !registry && !mastraWatcher) return undefined
  const run = { id: owner.id, toolId, program, recordArguments }
  const watchers = [
    onEvent && eventWatcher(run.id, onEvent),
    registry && attempt(() => openTelemetryWatcher(registry, run)),
    mastraWatcher && attempt(() => mastraWatcher(run)),
  ]
  return new Observation(watchers.filter((watcher) => watcher !== undefined))
}

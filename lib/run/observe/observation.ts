// Passes on what the core reports of a run to those who watch it. A run that nobody watches has none of this.
import type { CodeModeEvent } from '../../base/events.js'
import { quietly } from '../../base/hooks.js'
import type { Fields } from '../../base/objects.js'
import type { CallStatus, CodeModeOutcome, CodeModeTrace } from '../../base/outcome.js'
import { eventWatcher } from './events.js'
import { mastraWatcherFor } from './mastra.js'
import { openTelemetry, openTelemetryWatcher } from './open-telemetry.js'
import type { CallStart, CallWatch, WatchedRun, Watcher } from './watcher.js'

interface WatchedCall {
  tool: string
  /** Absent once it has ended. */
  open?: { watches: CallWatch[]; startedAt: number; result?: unknown }
}

export interface Listeners {
  onEvent: ((event: CodeModeEvent) => unknown)[]
  onTrace?(trace: CodeModeTrace): unknown
}

export class Observation {
  private readonly calls = new Map<number, WatchedCall>()

  constructor(
    private readonly runId: string,
    private readonly watchers: Watcher[],
    private readonly onTrace: Listeners['onTrace'],
  ) {}

  begin(start: CallStart): CallWatch[] {
    const watches = this.watchers.flatMap((watcher) => quietly(() => watcher.call(start)) ?? [])
    this.calls.set(start.id, { tool: start.tool, open: { watches, startedAt: performance.now() } })
    return watches
  }

  /** The core has only its JSON, and watchers get the value itself. */
  noteResult(id: number, result: unknown): void {
    const open = this.calls.get(id)?.open
    if (open) open.result = result
  }

  end(id: number, status: CallStatus, errorJson: string): void {
    const {
      name = 'Error',
      message = '',
      tool = '',
    } = quietly(() => JSON.parse(errorJson || '{}') as Record<string, string>) ?? {}
    const error = { name, message }
    if (!this.calls.has(id)) this.begin({ id, callId: `${this.runId}-${id}`, tool })
    const call = this.calls.get(id)!
    const { open } = call
    call.open = undefined
    if (!open) return this.watchers.forEach((watcher) => watcher.replyRefused?.(id, call.tool, error))
    const end = {
      status,
      durationMs: performance.now() - open.startedAt,
      ...(status === 'ok' ? { result: open.result } : { error }),
    }
    for (const watch of open.watches) quietly(() => watch.end(end))
  }

  log(message: string): void {
    for (const watcher of this.watchers) watcher.log?.(message)
  }

  trace(json: string): void {
    quietly(() =>
      this.onTrace?.({ runId: this.runId, ...(JSON.parse(json) as Omit<CodeModeTrace, 'runId'>) }),
    )
  }

  finish(outcome: CodeModeOutcome): void {
    for (const watcher of this.watchers) quietly(() => watcher.finish?.(outcome))
  }
}

export function observe(
  run: WatchedRun,
  listeners: Listeners,
  context: Fields | undefined,
): Observation | undefined {
  const registry = openTelemetry()
  const mastraWatcher = mastraWatcherFor(context)
  const watchers = [
    ...listeners.onEvent.map((onEvent) => eventWatcher(run.id, onEvent)),
    registry && quietly(() => openTelemetryWatcher(registry, run)),
    mastraWatcher && quietly(() => mastraWatcher(run)),
  ].filter((watcher) => watcher !== undefined)
  return watchers.length > 0 || listeners.onTrace
    ? new Observation(run.id, watchers, listeners.onTrace)
    : undefined
}

// Spans through the registry that every copy of @opentelemetry/api 1.x shares, so that nothing need be loaded.
import type { CallEnd, WatchedRun, Watcher } from './watcher.js'

type Attributes = Record<string, string | undefined>

interface Context {
  getValue(key: symbol): unknown
  setValue(key: symbol, value: unknown): Context
  deleteValue(key: symbol): Context
}

interface Span {
  setAttributes(attributes: Attributes): unknown
  setStatus(status: { code: number; message?: string }): unknown
  end(time?: number): void
}

interface Tracer {
  startSpan(name: string, options: { attributes: Attributes }, context: Context): Span
}

export interface Registry {
  metrics?: unknown
  trace?: { getTracer(name: string): Tracer }
  context?: { active(): Context; with(context: Context, action: () => unknown): unknown }
}

const REGISTRY = Symbol.for('opentelemetry.js.api.1')
const CURRENT_SPAN = Symbol.for('OpenTelemetry Context Key SPAN')
const STATUS_ERROR = 2

export const openTelemetryRegistry = (): Registry | undefined =>
  (globalThis as { [REGISTRY]?: Registry })[REGISTRY]

/** Undefined unless a tracer provider is registered. */
export function openTelemetry(): Registry | undefined {
  const registry = openTelemetryRegistry()
  return registry?.trace && registry
}

/** For a provider that was registered without a context manager. */
function bareContext(values: Record<symbol, unknown> = {}): Context {
  return {
    getValue: (key) => values[key],
    setValue: (key, value) => bareContext({ ...values, [key]: value }),
    deleteValue: (key) => bareContext({ ...values, [key]: undefined }),
  }
}

export function openTelemetryWatcher({ trace, context: manager }: Registry, run: WatchedRun): Watcher {
  const tracer = trace!.getTracer('codemode-isolate')

  function start(tool: string, callId: string, args: unknown, parent: Context): Span {
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.id': callId,
      'codemode.run.id': run.id,
      ...(run.recordArguments && { 'gen_ai.tool.call.arguments': JSON.stringify(args) }),
    }
    return tracer.startSpan(`execute_tool ${tool}`, { attributes }, parent)
  }

  function markFailed(span: Span, { name, message }: NonNullable<CallEnd['error']>): void {
    span.setAttributes({ 'error.type': name })
    // A message often quotes the arguments.
    span.setStatus({ code: STATUS_ERROR, message: run.recordArguments ? message : name })
  }

  const caller = manager?.active() ?? bareContext()
  const runSpan = start(run.toolId, run.id, { code: run.program }, caller)
  const inRun = caller.setValue(CURRENT_SPAN, runSpan)
  return {
    call({ callId, tool, args }) {
      const span = start(tool, callId, args, inRun)
      return {
        around: manager && ((perform) => manager.with(inRun.setValue(CURRENT_SPAN, span), perform)),
        end({ status, error }) {
          span.setAttributes({ 'codemode.call.status': status })
          if (error) markFailed(span, error)
          span.end()
        },
      }
    },
    finish(outcome) {
      if (!outcome.success) markFailed(runSpan, outcome.error ?? { name: 'Error', message: 'the run failed' })
      runSpan.end()
    },
  }
}

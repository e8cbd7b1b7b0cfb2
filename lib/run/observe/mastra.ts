// Puts a run's calls into Mastra's trace, under the span of the code tool's own call.
import { type Fields, namedError } from '../../base/objects.js'
import type { WatchedRun, Watcher } from './watcher.js'

interface MastraSpan {
  isValid?: boolean
  createChildSpan(options: object): MastraSpan
  end(options: object): void
  error(options: object): void
}

interface Observe {
  span(name: string, action: () => Promise<unknown>): Promise<unknown>
}

function spanWatcher(parent: MastraSpan): Watcher {
  return {
    call({ tool, description, args }) {
      const span = parent.createChildSpan({
        type: 'tool_call',
        name: `tool: '${tool}'`,
        entityType: 'tool',
        entityId: tool,
        entityName: tool,
        input: args,
        attributes: { toolDescription: description, toolType: 'tool' },
      })
      const tracing = { currentSpan: span }
      return {
        context: { tracing, tracingContext: tracing },
        end({ result, error }) {
          if (!error) span.end({ output: result, attributes: { success: true } })
          else
            span.error({
              error: namedError(error.name, error.message),
              attributes: { success: false },
              endSpan: true,
            })
        },
      }
    },
  }
}

/** For a context that has Mastra's `observe` helper but does not show its span. */
function observeWatcher(observe: Observe, run: WatchedRun): Watcher {
  function open(name: string): (result: unknown, error?: { name: string; message: string }) => void {
    let close!: ReturnType<typeof open>
    const done = new Promise((resolve, reject) => {
      close = (result, error) => (error ? reject(namedError(error.name, error.message)) : resolve(result))
    })
    void Promise.allSettled([done, observe.span(name, () => done)])
    return close
  }
  const closeRun = open(`code-mode:${run.toolId}`)
  return {
    call({ tool }) {
      const close = open(`tool: '${tool}'`)
      return { end: ({ result, error }) => close(result, error) }
    },
    finish: (outcome) => closeRun(outcome),
  }
}

/** Undefined unless the caller is traced. */
export function mastraWatcherFor(context: Fields | undefined): ((run: WatchedRun) => Watcher) | undefined {
  const tracing = (context?.tracingContext ?? context?.tracing) as { currentSpan?: MastraSpan } | undefined
  const span = tracing?.currentSpan
  if (span?.createChildSpan) return span.isValid === false ? undefined : () => spanWatcher(span)
  const observe = context?.observe as Observe | undefined
  // An agent always passes `tracingContext`, and without a span in it its `observe` does nothing.
  return !tracing && typeof observe?.span === 'function' ? (run) => observeWatcher(observe, run) : undefined
}

// A run calls its tools in the async context in which it was made, and there a nested run finds it.
import { nodeBuiltin } from '../base/node-builtin.js'
import type { Run } from './run.js'

export interface AsyncScope {
  enter(action: () => void): void
  /** The run has ended. */
  close(): void
}

const hooks = nodeBuiltin?.('node:async_hooks')
/** A timer or socket that a tool made may keep the context for long, so the holder lets go of the run. */
const holders = hooks && new hooks.AsyncLocalStorage<{ run?: Run }>()

export function currentRun(): Run | undefined {
  return holders?.getStore()?.run
}

export function captureAsyncScope(run: Run): AsyncScope {
  const holder: { run?: Run } = { run }
  const resource = hooks && holders?.run(holder, () => new hooks.AsyncResource('CodeModeRun'))
  return {
    enter: (action) => (resource ? resource.runInAsyncScope(action) : action()),
    close: () => (holder.run = undefined),
  }
}

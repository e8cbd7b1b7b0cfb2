// Takes a program from the code tool to a transport.
import { type Fields, isObject } from '../base/objects.js'
import { describeValue, wrongOption } from '../base/options.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Core } from '../core/core.js'
import { Run } from '../run/run.js'
import type { CodeModeTransport } from '../transports/contract.js'
import { runOnForeignTransport } from '../transports/foreign.js'
import type { Settings } from './config.js'
import type { Toolset } from './toolset.js'

interface Workspace {
  sandbox?: unknown
  resolveSandbox?(options: { requestContext: unknown }): Promise<unknown>
}

export interface Route {
  transport: CodeModeTransport
  core: Core
  /** The transport needs a sandbox, and the config has none. */
  needsWorkspace: boolean
}

export function programProblem(input: unknown): string | undefined {
  if (!isObject(input))
    return `the input must be an object such as { code: "return 1" }, got ${describeValue(input)}`
  if (typeof input.code === 'string') return undefined
  return `/code must be a string holding the TypeScript program, got ${describeValue(input.code)}`
}

async function workspaceSandbox(id: string, context: Fields | undefined): Promise<unknown> {
  const workspace = context?.workspace as Workspace | undefined
  const requestContext = context?.requestContext ?? new Map()
  const sandbox = workspace?.resolveSandbox
    ? await workspace.resolveSandbox({ requestContext })
    : workspace?.sandbox
  if (sandbox) return sandbox
  throw new Error(
    `${id}: this transport requires a sandbox, but none was configured. Pass one as createCodeMode({ tools, sandbox }), ` +
      'or run the agent in a workspace that has one. `new LocalSandbox()` runs programs on the host, unisolated. ' +
      'A transport that brings its own boundary says so with `requiresSandbox: false`',
  )
}

/** Every transport gets a plan, or a dispatcher made from it, so this one only fills the contract. */
function dispatch(toolId: string): Promise<never> {
  return Promise.reject(new Error(`${toolId} must be called through the run's plan`))
}

function abortSignalOf(id: string, context: Fields | undefined): AbortSignal | undefined {
  const signal = (context?.abortSignal ?? undefined) as AbortSignal | undefined
  if (signal === undefined || typeof signal.addEventListener === 'function') return signal
  throw wrongOption(id, 'abortSignal', 'an AbortSignal', signal)
}

export function createRunner(
  settings: Settings,
  toolset: Toolset,
  { transport, core, needsWorkspace }: Route,
) {
  const { id, timeout, limits } = settings
  return async (input: unknown, given?: object): Promise<CodeModeOutcome> => {
    const problem = programProblem(input)
    if (problem !== undefined) {
      return {
        success: false,
        logs: [],
        error: { name: 'ValidationError', message: `${id}: ${problem}` },
        calls: [],
      }
    }
    transport.alertEngine?.()
    const program = (input as { code: string }).code
    const context = isObject(given) ? given : undefined
    const abortSignal = abortSignalOf(id, context)
    const sandbox = needsWorkspace ? await workspaceSandbox(id, context) : settings.sandbox
    const plan = new Run(settings, toolset, context, program)
    const options = { program, toolIds: toolset.ids, dispatch, timeout, sandbox, abortSignal, limits, plan }
    let outcome: CodeModeOutcome | undefined
    try {
      const running = transport.traits
        ? transport.run(options)
        : runOnForeignTransport(transport, options, core)
      return (outcome = (await running) as CodeModeOutcome)
    } finally {
      plan.finish(outcome)
    }
  }
}

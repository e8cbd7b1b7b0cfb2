// Takes a program from the code tool to a transport.
import { type Fields, messageOf } from '../base/objects.js'
import { wrongOption } from '../base/options.js'
import type { CodeModeOutcome } from '../base/outcome.js'
import type { Region } from '../base/region.js'
import type { Core } from '../core/core.js'
import { Stop, Wait } from '../core/frames.js'
import type { Caller } from '../run/caller.js'
import type { Keeper } from '../run/keeper.js'
import { Run } from '../run/run.js'
import type { CodeModeTransport } from '../engines/contract.js'
import type { Inspection, Learning } from './checks.js'
import type { ModeSettings } from './config.js'
import { screeningOf } from './screening.js'
import type { Toolset } from './toolset.js'
import { drive } from '../engines/drive.js'
import { MIB } from '../base/limits.js'
import type { RunPlan } from '../run/plan.js'

/** What the host holds at most for a guest that has no memory limit of its own. */
const FOREIGN_MEMORY_MB = 256

interface Workspace {
  sandbox?: unknown
  resolveSandbox?(options: { requestContext: unknown }): Promise<unknown>
}

/** How a code mode's programs get to an engine. */
export interface Carriage {
  transport: CodeModeTransport
  core: Core
  /** The transport needs a sandbox, and the config has none. */
  needsWorkspace: boolean
  inspectionOf: (toolset: Toolset) => Inspection | undefined
  learning: Learning | undefined
}

async function workspaceSandbox(id: string, context: Fields): Promise<unknown> {
  const workspace = context.workspace as Workspace | undefined
  const requestContext = context.requestContext ?? new Map()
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

function abortSignalOf(id: string, context: Fields): AbortSignal | undefined {
  const signal = (context.abortSignal ?? undefined) as AbortSignal | undefined
  if (signal === undefined || typeof signal.addEventListener === 'function') return signal
  throw wrongOption(id, 'abortSignal', 'an AbortSignal', signal)
}

/** Under the run's timeout and abort. Undefined when the run has ended first. */
async function sandboxFor(id: string, run: Run): Promise<unknown> {
  run.waitsFor(Wait.SANDBOX)
  try {
    return await Promise.race([
      workspaceSandbox(id, run.request.caller.context),
      run.outcome.then(() => undefined),
    ])
  } catch (thrown) {
    run.stop(Stop.ENGINE, messageOf(thrown))
    throw thrown
  }
}

export type Runner = (
  program: string,
  caller: Caller,
  keeper: Keeper,
  region?: Region,
) => Promise<CodeModeOutcome>

export function createRunner(
  settings: ModeSettings,
  toolset: Toolset,
  { transport, core, needsWorkspace, inspectionOf, learning }: Carriage,
): Runner {
  const { id, timeout, limits, onApproval } = settings
  const { traits } = transport
  const inspect = inspectionOf(toolset)
  const plan: RunPlan = {
    core,
    catalog: toolset.catalog,
    members: toolset.members,
    traits,
    onApproval,
    approval: settings.approval,
    screening: screeningOf(settings, toolset.members),
    observers: settings,
    live: settings.live,
    checks: learning && toolset.builtins.length > 0 ? learning.checks : settings.checks,
  }
  const memoryBytes = (traits?.memoryLimitMb ?? FOREIGN_MEMORY_MB) * MIB

  async function carry(run: Run, isResume: boolean): Promise<CodeModeOutcome> {
    const facts = inspect && !run.ended ? await inspect(run, isResume) : undefined
    const sandbox = needsWorkspace && !run.ended ? await sandboxFor(id, run) : settings.sandbox
    return drive(transport, run, { toolIds: toolset.ids, sandbox, facts })
  }
  return (program, caller, keeper, region) =>
    carry(
      new Run(plan, {
        program,
        timeout,
        limits,
        memoryBytes,
        caller,
        party: caller.ledgerKey,
        keeper,
        region,
        abortSignal: abortSignalOf(id, caller.context),
      }),
      keeper.isResume,
    )
}

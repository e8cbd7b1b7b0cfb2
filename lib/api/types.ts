// The public types of a code mode.
import type { CodeModeEvent } from '../base/events.js'
import type { CodeModeLimits } from '../base/limits.js'
import type { CodeModeTrace } from '../base/outcome.js'
import type { CodeModeChecks } from '../checks/options.js'
import type { ToolApproval } from '../sources/frameworks/ai-sdk-approval.js'
import type { CodeMode } from '../adapters/shared/code-mode.js'
import type { ApprovalAnswer, ApprovalRequest, DurableRuns } from '../run/types.js'
import type { JobControls, JobsOptions } from '../jobs/types.js'
import type { Policy } from '../run/policy-types.js'
import type { CodeModePrograms } from '../programs/types.js'
import type { CodeModeStore } from '../stores/store.js'
import type { ToolsInput } from '../tools/types.js'
import type { CallerContext } from '../tools/types.js'

interface ToolsFunction<Context> {
  tools(context: Context & CallerContext): ToolsInput | PromiseLike<ToolsInput>
}

/** `Context` has the application's fields, which are at the top level of every context. */
export interface CodeModeConfig<Context extends object = CallerContext> {
  /** A function gives each call and each resume its caller's tools. */
  tools: ToolsInput | ToolsFunction<Context>['tools']
  /** Milliseconds from the call to the answer, apart from waits for approval. Default 30,000. */
  timeout?: number
  /** Of the code tool. Default `execute_typescript`. */
  id?: string
  /** For a transport that needs one. Without a transport it selects `StdioCodeModeTransport`. */
  sandbox?: object
  limits?: CodeModeLimits
  /** `search` keeps the declarations out of the instructions, and lets the model look tools up. Default `inline`. */
  discovery?: 'inline' | 'search'
  /** Which mistakes of a program are refused or warned of. */
  checks?: CodeModeChecks
  /** Infers the types of replies that have no schema. `shared` pools them between conversations. Default true. */
  learnShapes?: boolean | 'shared'
  /** Judges each call before approval. A throw denies it. `allow` lifts no approval that the call needs anyway. */
  policy?: Policy
  /** Only `true` or `{ approved: true }` lets the call run. */
  onApproval?(request: ApprovalRequest): ApprovalAnswer | Promise<ApprovalAnswer>
  /** What the AI SDK's calls take under this name. A tool cannot see it there, so it must be given here too. */
  toolApproval?: ToolApproval
  /** `context` is what the code tool was given, here and for `onTrace`. */
  onEvent?(event: CodeModeEvent, context: Context & CallerContext): unknown
  onTrace?(trace: CodeModeTrace, context: Context & CallerContext): unknown
  /** Holds a program's writes, and pauses with all of them for one approval. It needs a `store`. */
  approval?: 'plan'
  /** Makes runs durable: they can pause, be resumed and be retried, and programs can keep values. */
  store?: CodeModeStore
  /** Lets runs go on past the timeout, sleep for days and wait for signals. It needs a store. */
  jobs?: JobsOptions<Context>
  /**
   * Whose runs and values a call may reach. A call for which it, or a part of it, is missing is refused.
   * Default: the framework's thread id, where there is one.
   */
  conversation?(context: Context & CallerContext): string | number | readonly (string | number)[]
  telemetry?: {
    /** Puts the program and each call's arguments on OpenTelemetry spans. Default false. */
    recordArguments?: boolean
  }
}

export type {
  CodeMode,
  CodeModeSearchTool,
  CodeModeTool,
  SearchableCodeMode,
} from '../adapters/shared/code-mode.js'

/** A code mode with a `store`. */
export interface DurableCodeMode<Context extends object = CallerContext>
  extends CodeMode<Context>, DurableRuns {
  programs: CodeModePrograms
}

/** A code mode with `jobs`. */
export interface JobsCodeMode<Context extends object = CallerContext>
  extends DurableCodeMode<Context>, JobControls {
  runs: JobControls['runs']
}

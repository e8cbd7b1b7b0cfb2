// Whom a run is for, and what they sent. Every way into a run gives these two.
import type { CodeModeEvent } from '../base/events.js'
import type { Fields } from '../base/objects.js'
import type { CallerChannels } from '../tools/host-tool.js'
import type { Approver } from './types.js'

/** What a model sends to the code tool. */
export interface CodeInput {
  code: string
  /** The `runId` of the run that this program mends. */
  retryOf?: string
  /** Tool names or earlier writes' `callId`s. A write that would stop the run as their repeat is left out. */
  skip?: readonly string[]
  /** The same, for writes that are to be made again. */
  repeat?: readonly string[]
}

export interface Caller extends CallerChannels {
  /** What tools and hooks get. The application's fields are at its top level. */
  context: Fields
  /** Whose values and stored runs it may reach. */
  conversation: string | undefined
  /** Unfinished runs with this key guard the caller's writes. Mostly it is the conversation, where there is one. */
  ledgerKey: string
  /** Without a conversation: the runs that the framework's messages name, which guard its writes too. Newest first. */
  earlierRuns?: readonly string[]
  /** Names the framework's own call, the same each time that it is delivered. */
  key?: string
  /**
   * What a run with that key means. `again`, the default: it is this call's. `first`: it is another call's.
   * `either`: it is this call's unless it has ended.
   */
  arrival?: 'first' | 'again' | 'either'
  /** Nobody waits for the run, which is a job from its start. */
  isUnattended?: boolean
  /** Whether the caller has left with a question, and may never be back. The run then keeps no process alive. */
  isAway?: () => boolean
  /** For a config that has no `onApproval`. */
  approver?: Approver
  /** Hears the run's events, beside `onEvent`. */
  listener?: (event: CodeModeEvent) => unknown
  /** The program has `searchTools` and `describeTools`, whatever the `discovery`. */
  searches?: boolean
  /** For a program that reads `input`. A saved one has a `name`, and may call only these `tools`. */
  program?: { name?: string; tools?: readonly string[]; input: unknown }
}

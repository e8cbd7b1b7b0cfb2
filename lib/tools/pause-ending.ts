import { RunEnding } from './endings.js'

/** For a tool that pauses in its framework's way, half-way through its work. `what` says how. */
export function pauseEnding(what: string): RunEnding {
  return new RunEnding(
    'PauseError',
    `${what}, but a tool cannot suspend inside code mode. Mark the tool requireApproval and give the code mode ` +
      'a store or onApproval, or give the tool to the agent directly',
  )
}

import type { Core } from '../core/core.js'
import type { CodeModeTransport } from '../transports/contract.js'

/** What differs between the root entry and the one that needs no Node module. */
export interface Platform {
  /** The core for this thread, loaded on first use. */
  core(): Core
  /** For a config that comes without a transport. Shared between code modes. */
  defaultTransport(sandbox: unknown): CodeModeTransport
}

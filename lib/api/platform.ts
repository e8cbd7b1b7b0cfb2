import type { CompilerThreads } from '../checks/type-check.js'
import type { Core } from '../core/core.js'
import type { PreparedProgram } from '../realms/prepare/contract.js'
import type { CodeModeTransport } from '../engines/contract.js'

/** What differs between the root entry and the one that needs no Node module. */
export interface Platform {
  /** The core for this thread, loaded on first use. */
  core(): Core
  /** For a config that comes without a transport. Shared between code modes. */
  defaultTransport(sandbox: unknown): CodeModeTransport
  /** For saved programs. */
  prepare: (program: string, signal: AbortSignal) => Promise<PreparedProgram>
  /** Work on a program's text, off the host's thread. */
  threads?: {
    prepare(program: string, signal: AbortSignal): Promise<PreparedProgram>
    /** Throws when TypeScript is not installed. */
    compiler(owner: string): CompilerThreads
  }
}

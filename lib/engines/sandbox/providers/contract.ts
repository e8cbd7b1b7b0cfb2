// The part of Mastra's sandbox interface that the transports use. Our own sandboxes have it too.

export interface SpawnOptions {
  cwd?: string
  env?: Record<string, string | undefined>
  abortSignal?: AbortSignal
  onStdout?(chunk: string): void
  onStderr?(chunk: string): void
  /** How much output Mastra's handles keep. Ours keep none. */
  maxRetainedBytes?: number
}

export interface SandboxProcess {
  readonly pid?: string
  sendStdin(data: string): Promise<void>
  /** Settles when the process has ended and its output was delivered. */
  wait(): Promise<{ exitCode: number }>
  kill(): Promise<unknown>
}

export interface SandboxProcesses {
  /** `command` is a line for the sandbox's shell. */
  spawn(command: string, options?: SpawnOptions): Promise<SandboxProcess>
  /** Mastra's managers list a process until it is released. */
  release?(pid: string): void
}

export interface Sandbox {
  readonly provider?: string
  readonly status?: string
  readonly processes: SandboxProcesses
  ensureRunning?(): Promise<unknown>
  start?(): unknown
}

export function isSandbox(value: unknown): value is Sandbox {
  return typeof (value as Partial<Sandbox> | null | undefined)?.processes?.spawn === 'function'
}

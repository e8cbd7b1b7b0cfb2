import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { killTree, signal } from '../../../base/process-tree.js'
import type { SandboxProcess, SpawnOptions } from './contract.js'

/** How long output is still read after the exit, when a daemon keeps the pipes open. */
const OUTPUT_GRACE_MS = 100

const running = new Set<LocalProcess>()

function killAll(): void {
  for (const child of running) void child.kill()
}

/** A shell command on this machine, in a process group of its own that ends with it, and with the host. */
export class LocalProcess implements SandboxProcess {
  readonly pid: string
  private readonly ended: Promise<{ exitCode: number }>

  static async start(command: string, options: SpawnOptions): Promise<LocalProcess> {
    const child = spawn(command, {
      shell: true,
      cwd: options.cwd,
      // Node adds this one variable of the host's unless it is named.
      env: { NODE_V8_COVERAGE: undefined, ...options.env },
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    if (child.pid === undefined) throw (await once(child, 'error'))[0]
    return new LocalProcess(child, child.pid, options)
  }

  private constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    private readonly leader: number,
    { abortSignal, onStdout, onStderr }: SpawnOptions,
  ) {
    this.pid = String(leader)
    if (running.size === 0) process.on('exit', killAll)
    running.add(this)

    // A failed write is reported to its sender.
    child.stdin.on('error', () => {})
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => onStdout?.(chunk))
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => onStderr?.(chunk))

    const abort = (): void => void this.kill()
    abortSignal?.addEventListener('abort', abort)
    if (abortSignal?.aborted) abort()

    let graceTimer: NodeJS.Timeout | undefined
    child.once('exit', () => {
      abortSignal?.removeEventListener('abort', abort)
      running.delete(this)
      if (running.size === 0) process.off('exit', killAll)
      // Signal 0 only asks whether the group still has members.
      if (signal(-leader, 0)) this.killTree()
      // After one more poll, in case the timer is due only because the host was busy.
      graceTimer = setTimeout(() => setImmediate(() => this.closePipes()), OUTPUT_GRACE_MS)
    })
    this.ended = new Promise((resolve) => {
      child.once('close', (code, signalName) => {
        clearTimeout(graceTimer)
        resolve({ exitCode: code ?? 128 + (signalName ? constants.signals[signalName] : 0) })
      })
    })
  }

  sendStdin(data: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.child.stdin.write(data, (error) => (error ? reject(error) : resolve()))
    })
  }

  wait(): Promise<{ exitCode: number }> {
    return this.ended
  }

  /** False when it had ended already. */
  kill(): Promise<boolean> {
    const alive = running.has(this)
    if (alive) this.killTree()
    return Promise.resolve(alive)
  }

  private killTree(): void {
    killTree(this.leader)
    signal(-this.leader, 'SIGKILL')
  }

  private closePipes(): void {
    this.child.stdout.destroy()
    this.child.stderr.destroy()
  }
}

// One E2B micro-VM, through the official SDK.
import type * as Sdk from 'e2b'
import type { SandboxProcess, SpawnOptions } from './contract.js'

export interface VmSettings extends Pick<Sdk.SandboxOpts, 'network' | 'metadata' | 'domain' | 'apiUrl'> {
  apiKey: string | undefined
  timeoutMs: number
  template: string | undefined
  envs: Record<string, string>
  allowInternetAccess: boolean
}

const HOUR_MS = 3_600_000
/** A VM gets no new program this long before the limit, so that those it has can finish. */
const LAST_CALL_MS = 600_000

async function loadSdk(): Promise<typeof Sdk> {
  try {
    return await import('e2b')
  } catch (cause) {
    throw new Error(
      `E2BSandbox cannot load the "e2b" package, which needs Node 22 or later: run "npm install e2b". ${String(cause)}`,
      { cause },
    )
  }
}

export class Vm {
  killed = false
  private users = 0
  private onIdle?: () => void
  private renewalFailed = false
  private renewal?: Promise<void>
  private readonly startedAt: number
  private renewalTimer?: NodeJS.Timeout

  static async create(settings: VmSettings): Promise<Vm> {
    const apiKey = settings.apiKey ?? process.env.E2B_API_KEY
    if (!apiKey) throw new Error('E2BSandbox needs an API key: pass apiKey, or set E2B_API_KEY.')
    const sdk = await loadSdk()
    const requestedAt = Date.now()
    return new Vm(sdk, await sdk.Sandbox.create({ ...settings, apiKey }), settings.timeoutMs, requestedAt)
  }

  private constructor(
    private readonly sdk: typeof Sdk,
    private readonly remote: Sdk.Sandbox,
    private readonly lifetimeMs: number,
    private renewedAt: number,
  ) {
    this.startedAt = renewedAt
  }

  get id(): string {
    return this.remote.sandboxId
  }

  /**
   * E2B ends a VM an hour after its start, or a day on its larger plans, however often it is renewed. It does not
   * say which, but only the larger plans allow a lifetime of more than an hour.
   */
  async isNearItsEnd(): Promise<boolean> {
    const limitMs = this.lifetimeMs > HOUR_MS ? 24 * HOUR_MS : HOUR_MS
    if (Date.now() - this.startedAt > limitMs - LAST_CALL_MS) return true
    await (this.renewalDueInMs() <= 0 ? this.renew() : this.renewal)
    return this.renewalFailed
  }

  /** The VM is kept alive until `work` settles. */
  async keptFor<T>(work: Promise<T>): Promise<T> {
    if (this.users++ === 0) this.scheduleRenewal()
    try {
      return await work
    } finally {
      if (--this.users === 0) {
        clearTimeout(this.renewalTimer)
        this.onIdle?.()
      }
    }
  }

  /** Kills the VM once its programs have ended. */
  async retire(): Promise<void> {
    if (this.users > 0) await new Promise<void>((resolve) => (this.onIdle = resolve))
    // If this fails, the VM expires by itself.
    await this.remote.kill().catch(() => {})
  }

  /** Whether `error`, from a request to this VM, means that it has expired or was killed. */
  async isGone(error: unknown): Promise<boolean> {
    return error instanceof this.sdk.NotFoundError || !(await this.remote.isRunning().catch(() => true))
  }

  async writeFile(path: string, text: string): Promise<void> {
    await this.remote.files.write(path, text)
  }

  async removeFile(path: string): Promise<void> {
    await this.remote.files.remove(path)
  }

  async kill(): Promise<void> {
    this.killed = true
    await this.remote.kill()
  }

  async spawn(command: string, options: SpawnOptions = {}): Promise<SandboxProcess> {
    const handle = await this.remote.commands.run(command, {
      background: true,
      stdin: true,
      // The run has its own deadline, which an approval can put off.
      timeoutMs: 0,
      retainOutput: false,
      cwd: options.cwd,
      onStdout: options.onStdout,
      onStderr: options.onStderr,
    })
    if (typeof handle.sendStdin !== 'function') {
      await handle.kill()
      throw new Error(
        'E2BSandbox needs version 2.30.1 or later of the "e2b" package: run "npm install e2b@latest"',
      )
    }
    const ended = this.keptFor(this.exitOf(handle))
    // Its rejection is for those who wait.
    ended.catch(() => {})
    return {
      pid: String(handle.pid),
      sendStdin: (data) => handle.sendStdin(data),
      wait: () => ended,
      kill: async () => {
        try {
          return await handle.kill()
        } finally {
          // The open stream would keep the host alive if the VM no longer answers.
          await handle.disconnect()
        }
      },
    }
  }

  private async exitOf(handle: Sdk.CommandHandle<undefined>): Promise<{ exitCode: number }> {
    try {
      return await handle.wait()
    } catch (error) {
      if (error instanceof this.sdk.CommandExitError) return { exitCode: error.exitCode }
      throw error
    }
  }

  /** A VM must not expire under a running program, so its life starts anew whenever half of it has passed. */
  private renewalDueInMs(): number {
    return this.renewedAt + this.lifetimeMs / 2 - Date.now()
  }

  /** If this fails and the VM does expire, its processes report that. */
  private renew(): Promise<void> {
    this.renewedAt = Date.now()
    return (this.renewal = this.remote.setTimeout(this.lifetimeMs).then(
      () => void (this.renewalFailed = false),
      () => void (this.renewalFailed = true),
    ))
  }

  private scheduleRenewal(): void {
    const renew = (): void => {
      if (this.renewalDueInMs() <= 0) void this.renew()
      this.scheduleRenewal()
    }
    this.renewalTimer = setTimeout(renew, Math.max(0, this.renewalDueInMs())).unref()
  }
}

// One E2B micro-VM, through the official SDK.
import type * as Sdk from 'e2b'
import type { SandboxProcess, SpawnOptions } from './contract.js'

export interface VmSettings {
  apiKey: string | undefined
  timeoutMs: number
  template: string | undefined
  envs: Record<string, string>
  allowInternetAccess: boolean
}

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
  private processCount = 0
  private renewalTimer?: NodeJS.Timeout

  static async create(settings: VmSettings): Promise<Vm> {
    const apiKey = settings.apiKey ?? process.env.E2B_API_KEY
    if (!apiKey) throw new Error('E2BSandbox needs an API key: pass apiKey, or set E2B_API_KEY.')
    const sdk = await loadSdk()
    const requestedAt = performance.now()
    return new Vm(sdk, await sdk.Sandbox.create({ ...settings, apiKey }), settings.timeoutMs, requestedAt)
  }

  private constructor(
    private readonly sdk: typeof Sdk,
    private readonly remote: Sdk.Sandbox,
    private readonly lifetimeMs: number,
    private renewedAt: number,
  ) {}

  get id(): string {
    return this.remote.sandboxId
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
    if (this.processCount++ === 0) this.scheduleRenewal()
    const ended = this.exitOf(handle)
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
    } finally {
      if (--this.processCount === 0) clearTimeout(this.renewalTimer)
    }
  }

  /** A VM must not expire under a running program, so its life starts anew whenever half of it has passed. */
  private scheduleRenewal(): void {
    const renew = (): void => {
      this.renewedAt = performance.now()
      // If this fails and the VM does expire, its processes report that.
      this.remote.setTimeout(this.lifetimeMs).catch(() => {})
      this.scheduleRenewal()
    }
    const dueInMs = this.renewedAt + this.lifetimeMs / 2 - performance.now()
    this.renewalTimer = setTimeout(renew, Math.max(0, dueInMs)).unref()
  }
}

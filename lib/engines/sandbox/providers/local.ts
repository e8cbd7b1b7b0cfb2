import { randomUUID } from 'node:crypto'
import { mkdir } from 'node:fs/promises'
import { delimiter, dirname, resolve } from 'node:path'
import { checkOptionNames } from '../../../base/options.js'
import type { SandboxProcesses, SpawnOptions } from './contract.js'
import { LocalProcess } from './local-process.js'
import { type Environment, environmentOption, textOption } from './options.js'

export interface LocalSandboxOptions {
  /** The program's environment variables. Of the host's, only `PATH` is passed on. */
  env?: Environment
  /** Where the program starts; made if it is missing. Default: the host's working directory. */
  workingDirectory?: string
}

/**
 * Runs programs as child processes of the host. It isolates nothing: a program can read and write every file,
 * reach the network and start processes, with all the rights of the host's user.
 */
export class LocalSandbox {
  readonly id: string = `local-${randomUUID()}`
  readonly name: string = 'LocalSandbox'
  readonly provider = 'local'
  /** There is nothing to start. */
  readonly status = 'running'
  readonly workingDirectory: string | undefined
  /** @internal Mastra's type for this is a class with protected members, which no other can satisfy. */
  readonly processes: SandboxProcesses = { spawn: (command, options) => this.spawn(command, options) }
  private readonly env: Environment
  private readonly children = new Set<LocalProcess>()

  constructor(options: LocalSandboxOptions = {}) {
    checkOptionNames('LocalSandbox', options, ['env', 'workingDirectory'])
    this.env = environmentOption('LocalSandbox', options.env)
    const directory = textOption('LocalSandbox', 'workingDirectory', options.workingDirectory)
    this.workingDirectory = directory && resolve(directory)
  }

  /** Makes the working directory. Runs call it themselves. */
  async start(): Promise<void> {
    if (this.workingDirectory) await mkdir(this.workingDirectory, { recursive: true })
  }

  /** Kills the programs that are running. The sandbox can be used again. */
  async stop(): Promise<void> {
    await Promise.all([...this.children].map((child) => child.kill().then(() => child.wait())))
  }

  /** Mastra's name for the final `stop`. */
  destroy(): Promise<void> {
    return this.stop()
  }

  /** Mastra's sandbox type requires it. Files are on the host's disk already. */
  async snapshot(): Promise<void> {}

  private async spawn(command: string, options: SpawnOptions = {}): Promise<LocalProcess> {
    await this.start()
    const child = await LocalProcess.start(command, {
      ...options,
      cwd: resolve(this.workingDirectory ?? '', options.cwd ?? ''),
      env: { PATH: searchPath(), ...this.env, ...options.env },
    })
    this.children.add(child)
    void child.wait().then(() => this.children.delete(child))
    return child
  }
}

/** The host's own `node` comes first, so that programs get its version, also where `PATH` has none. */
function searchPath(): string {
  return [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter)
}

import { randomUUID } from 'node:crypto'
import { isObject } from '../../../base/objects.js'
import { checkOptionNames, integerOption, wrongOption } from '../../../base/options.js'
import type { SandboxProcesses } from './contract.js'
import { Vm, type VmSettings } from './e2b-vm.js'
import { type Environment, environmentOption, textOption } from './options.js'

export interface E2BSandboxOptions {
  /** Default: the environment variable `E2B_API_KEY`. */
  apiKey?: string
  /** The VM's lifetime in milliseconds, renewed while a program runs. Default 300,000. */
  timeout?: number
  /** An E2B template that has `bash` and `node`. Default: E2B's base template. */
  template?: string
  /** The VM's environment variables. None of the host's are passed on. */
  env?: Environment
  /** Default false. */
  allowInternetAccess?: boolean
  /** E2B's rules for the VM's traffic, such as `{ allowOut: ['example.com'] }`. */
  network?: object
  /** A name of your own. It finds no earlier VM. */
  id?: string
  /** Labels for each VM, which E2B's lists show. */
  metadata?: Record<string, string>
  /** Of a self-hosted E2B. Default: the environment variables `E2B_DOMAIN` and `E2B_API_URL`. */
  domain?: string
  apiUrl?: string
}

const OWNER = 'E2BSandbox'
/** E2B counts in seconds, and keeps no VM for more than a day. */
const LIFETIME_MS = { fallback: 300_000, min: 1_000, max: 86_400_000 }

/** A remote micro-VM that starts on first use, and is replaced when it has expired or nears its plan's limit. Its runs share its files. */
export class E2BSandbox {
  readonly id: string
  readonly name: string = OWNER
  readonly provider = 'e2b'
  /** @internal Mastra's type for this is a class with protected members, which no other can satisfy. */
  readonly processes: SandboxProcesses = {
    spawn: (command, options) => this.use((vm) => vm.spawn(command, options)),
  }
  // Truly private, so that logging a sandbox or a config does not print the key.
  readonly #settings: VmSettings
  #starting?: Promise<Vm>
  #running?: Vm
  /** Replaced, but still busy. */
  readonly #retiring = new Set<Vm>()

  constructor(options: E2BSandboxOptions = {}) {
    checkOptionNames(OWNER, options, [
      'apiKey',
      'timeout',
      'template',
      'env',
      'allowInternetAccess',
      'network',
      'id',
      'metadata',
      'domain',
      'apiUrl',
    ])
    const { apiKey, allowInternetAccess = false, network, metadata } = options
    if (typeof allowInternetAccess !== 'boolean') {
      throw wrongOption(OWNER, 'allowInternetAccess', 'a boolean', allowInternetAccess)
    }
    if (network !== undefined && !isObject(network)) throw wrongOption(OWNER, 'network', 'an object', network)
    this.id = textOption(OWNER, 'id', options.id) ?? `e2b-${randomUUID()}`
    this.#settings = {
      // An empty key is what a blank line in an .env file gives.
      apiKey: apiKey === '' ? undefined : textOption(OWNER, 'apiKey', apiKey),
      timeoutMs: integerOption(OWNER, 'timeout', options.timeout, LIFETIME_MS),
      template: textOption(OWNER, 'template', options.template),
      envs: environmentOption(OWNER, options.env),
      allowInternetAccess,
      network,
      metadata: metadata === undefined ? undefined : environmentOption(OWNER, metadata, 'metadata'),
      domain: textOption(OWNER, 'domain', options.domain),
      apiUrl: textOption(OWNER, 'apiUrl', options.apiUrl),
    }
  }

  /** As last seen: an expiry is noticed at the next use. */
  get status(): 'stopped' | 'starting' | 'running' {
    if (this.#running) return 'running'
    return this.#starting ? 'starting' : 'stopped'
  }

  /** E2B's id for the current VM. */
  get sandboxId(): string | undefined {
    return this.#running?.id
  }

  /** Starts the VM ahead of the first run, whose timeout would otherwise have to cover that. */
  async start(): Promise<void> {
    await this.vm()
  }

  /** Kills the VM, with its files and programs. The next run starts another. */
  async stop(): Promise<void> {
    const starting = this.#starting
    this.forget()
    const vm = await starting?.catch(() => undefined)
    await Promise.all([vm, ...this.#retiring].map(async (each) => each?.kill()))
  }

  /** Mastra's name for the final `stop`. */
  destroy(): Promise<void> {
    return this.stop()
  }

  /** Mastra's sandbox type requires it. Nothing of a VM is kept. */
  async snapshot(): Promise<void> {}

  /** @internal If the VM turns out to have expired, `action` is repeated on a new one. */
  async use<T>(action: (vm: Vm) => Promise<T>): Promise<T> {
    const vm = await this.lastingVm()
    try {
      return await vm.keptFor(action(vm))
    } catch (error) {
      // A run that `stop` cut short must not leave a new VM behind.
      if (!(await vm.isGone(error)) || vm.killed) throw error
      // Of several runs that notice it, only the first starts the next VM.
      if (this.#running === vm) this.forget()
      const next = await this.vm()
      return next.keptFor(action(next))
    }
  }

  private async lastingVm(): Promise<Vm> {
    const vm = await this.vm()
    if (!(await vm.isNearItsEnd()) || vm.killed) return vm
    if (this.#running === vm) {
      this.forget()
      this.#retiring.add(vm)
      void vm.retire().then(() => this.#retiring.delete(vm))
    }
    return this.vm()
  }

  private vm(): Promise<Vm> {
    if (this.#starting) return this.#starting
    const starting = Vm.create(this.#settings)
    this.#starting = starting
    starting.then(
      (vm) => {
        if (this.#starting === starting) this.#running = vm
      },
      () => {
        if (this.#starting === starting) this.forget()
      },
    )
    return starting
  }

  private forget(): void {
    this.#starting = this.#running = undefined
  }
}

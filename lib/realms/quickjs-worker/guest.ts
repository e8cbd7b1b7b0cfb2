// The guest runtime inside QuickJS, seen from the worker: the two sides of lib/realms/guest/contract.ts.
import { type GuestPort, PROGRAM_FILE } from '../guest/contract.js'
import type { PreparedProgram } from '../prepare/contract.js'
import type { Machine, Value } from './machine.js'
import type { EngineOptions, GuestScripts } from './messages.js'
import { type HostFunction, Realm } from './realm.js'

/** What a run supplies of the guest's port. Any method may throw, to end the program on the spot. */
export interface RunPort extends Omit<GuestPort, 'load' | 'now' | 'random'> {
  /** Called every few thousand steps. */
  poll(): void
}

const METHODS = ['start', 'failToCompile', 'reply', 'rejected', 'handled', 'idle'] as const
type Method = (typeof METHODS)[number]

const RUNTIME_FILE = 'runtime.js'

const secureRandomWord = (): number => crypto.getRandomValues(new Uint32Array(1))[0] ?? 0

export class QuickJsGuest {
  private readonly realm: Realm
  private readonly guest: Value
  private readonly methods: Record<Method, Value>
  private run: RunPort | undefined
  /** By promise. Most gain a handler before the microtasks run out, and the guest never hears of those. */
  private readonly unreported = new Map<bigint, [promise: Value, reason: Value]>()
  private handledLate: Value[] = []

  /** Installs the runtime and saves the machine, so that each run starts from a copy that has run nothing. */
  constructor(
    private readonly machine: Machine,
    private readonly scripts: GuestScripts,
    options: EngineOptions,
  ) {
    const realm = (this.realm = new Realm(machine))
    realm.onPoll = () => this.run?.poll()
    machine.onRejection = (promise, reason, handled) => this.trackRejection(promise, reason, handled)
    const port = realm.newObject(this.port())
    const install = (script: string, ...args: Value[]) =>
      this.expect(realm.call(this.expect(realm.evaluate(script, RUNTIME_FILE)), undefined, args))
    install(scripts.prelude, realm.keep(port))
    this.guest = install(
      scripts.guestRuntime,
      port,
      realm.newObject({ engine: 'quickjs', memoryBytes: options.memoryBytes }),
    )
    this.methods = Object.fromEntries(
      METHODS.map((name) => [name, realm.get(this.guest, name)]),
    ) as typeof this.methods
    this.settle()
    machine.limitStack(options.maxStackSizeBytes)
    machine.save()
  }

  start(run: RunPort, { code, facts }: PreparedProgram): void {
    const { realm } = this
    this.run = run
    this.machine.seedRandom()
    const program = realm.evaluate(code, PROGRAM_FILE)
    const error = realm.takeException(program)
    if (error === undefined) return this.tell('start', program, realm.from(facts))
    const [, line = 0, column = 0] = /:(\d+):(\d+)$/m.exec(realm.toText(realm.get(error, 'stack'))) ?? []
    this.tell('failToCompile', error, realm.from(Number(line)), realm.from(Number(column)), realm.from(facts))
  }

  reply(id: number, ok: boolean, json: string): void {
    this.tell('reply', this.realm.from(id), this.realm.from(ok), this.realm.from(json))
  }

  /** Drains microtasks and reports rejections. */
  settle(): void {
    const { realm } = this
    realm.drainMicrotasks((thrown) => this.tell('rejected', realm.newObject({}), thrown))
    for (const [key, rejection] of this.unreported) {
      this.unreported.delete(key)
      this.tell('rejected', ...rejection)
    }
    for (const promise of this.handledLate.splice(0)) this.tell('handled', promise)
  }

  idle(): number {
    const result = this.expect(this.realm.call(this.methods.idle, this.guest, []))
    const waitMs = this.realm.toNumber(result)
    this.realm.free(result)
    return waitMs
  }

  /** Forgets the run, in whatever state it was left. */
  reset(): void {
    this.run = undefined
    this.unreported.clear()
    this.handledLate = []
    this.machine.restore()
  }

  private trackRejection(promise: bigint, reason: bigint, handled: boolean): void {
    const { realm } = this
    const unreported = this.unreported.get(promise)
    if (!handled) {
      this.unreported.set(promise, [realm.fromWord(promise), realm.fromWord(reason)])
    } else if (unreported) {
      this.unreported.delete(promise)
      realm.free(...unreported)
    } else {
      this.handledLate.push(realm.fromWord(promise))
    }
  }

  private port(): Record<keyof GuestPort, HostFunction> {
    const { realm } = this
    const text = (value: Value) => realm.toText(value)
    return {
      call: (id, name, json) => this.run?.call(realm.toNumber(id), text(name), text(json)),
      log: (entry) => realm.from(this.run?.log(text(entry)) ?? false),
      warn: (warning) => this.run?.warn(text(warning)),
      succeed: (json) => this.run?.succeed(text(json)),
      fail: (json) => this.run?.fail(text(json)),
      stop: (reason, cause) => this.run?.stop(realm.toNumber(reason), text(cause)),
      hasTool: (name) => realm.from(this.run?.hasTool(text(name)) ?? false),
      toolNames: () => realm.evaluate(JSON.stringify(this.run?.toolNames() ?? []), RUNTIME_FILE),
      load: (name) => realm.evaluate(this.scripts.guestModules[text(name)] ?? '', RUNTIME_FILE),
      now: () => realm.from(performance.now()),
      random: () => realm.from(secureRandomWord()),
    }
  }

  private tell(method: Method, ...args: Value[]): void {
    this.realm.free(this.expect(this.realm.call(this.methods[method], this.guest, args)))
  }

  private expect(result: Value): Value {
    const thrown = this.realm.takeException(result)
    if (thrown === undefined) return result
    throw new Error(`the guest runtime threw "${this.realm.toText(this.realm.get(thrown, 'message'))}"`)
  }
}

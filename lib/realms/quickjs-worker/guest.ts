// The guest runtime inside QuickJS, seen from the worker: the two sides of lib/realms/guest/contract.ts.
import { type GuestPort, PROGRAM_FILE } from '../guest/contract.js'
import type { PreparedProgram } from '../prepare/contract.js'
import { askIntl } from './lent-intl.js'
import type { Machine, Value } from './machine.js'
import type { EngineOptions, GuestScripts } from './messages.js'
import { type HostFunction, Realm } from './realm.js'
import type { Frame } from '../../core/frames.js'

/** What a run supplies of the guest's port. Any method may throw, to end the program on the spot. */
export interface RunPort extends Pick<GuestPort, 'send' | 'hasRoomForLogs' | 'hasTool' | 'toolNames'> {
  nextEvent(): Frame | undefined
  /** Called every few thousand steps. */
  poll(): void
}

const METHODS = ['load', 'failToCompile', 'rejected', 'handled', 'step'] as const
type Method = (typeof METHODS)[number]

const RUNTIME_FILE = 'runtime.js'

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

  load(run: RunPort, { code, facts }: PreparedProgram): void {
    const { realm } = this
    this.run = run
    const program = realm.evaluate(code, PROGRAM_FILE)
    const error = realm.takeException(program)
    if (error === undefined) return this.tell('load', program, realm.from(facts))
    const [, line = 0, column = 0] = /:(\d+):(\d+)$/m.exec(realm.toText(realm.get(error, 'stack'))) ?? []
    this.tell('failToCompile', error, realm.from(Number(line)), realm.from(Number(column)), realm.from(facts))
  }

  /** Drains microtasks and reports rejections. */
  private settle(): void {
    const { realm } = this
    realm.drainMicrotasks((thrown) => this.tell('rejected', realm.newObject({}), thrown))
    for (const [key, rejection] of this.unreported) {
      this.unreported.delete(key)
      this.tell('rejected', ...rejection)
    }
    for (const promise of this.handledLate.splice(0)) this.tell('handled', promise)
  }

  step(): boolean {
    this.settle()
    const result = this.expect(this.realm.call(this.methods.step, this.guest, []))
    const goesOn = this.realm.toNumber(result) !== 0
    this.realm.free(result)
    return goesOn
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

  private port(): Record<Exclude<keyof GuestPort, 'wake' | 'follow'>, HostFunction> {
    const { realm } = this
    const text = (value: Value) => realm.toText(value)
    return {
      send: (type, id, detail, body) =>
        this.run?.send(realm.toNumber(type), realm.toNumber(id), realm.toNumber(detail), text(body)),
      hasRoomForLogs: () => realm.from(this.run?.hasRoomForLogs() ?? false),
      nextEvent: () => {
        const event = this.run?.nextEvent()
        return event && realm.newObject({ 0: event.type, 1: event.id, 2: event.detail, 3: event.text })
      },
      hasTool: (name) => realm.from(this.run?.hasTool(text(name)) ?? false),
      toolNames: () => realm.evaluate(JSON.stringify(this.run?.toolNames() ?? []), RUNTIME_FILE),
      load: (name) => realm.evaluate(this.scripts.guestModules[text(name)] ?? '', RUNTIME_FILE),
      now: () => realm.from(performance.now()),
      askIntl: (subject, member, args) => realm.from(askIntl(text(subject), text(member), text(args))),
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

// JavaScript values in a QuickJS context. Whoever receives a `Value` owns it, unless it is called borrowed.
import { type Machine, MemoryExhausted, type QuickJsApi, type Value } from './machine.js'

export type Primitive = string | number | boolean
/** Takes borrowed arguments, and gives its result away. */
export type HostFunction = (...args: Value[]) => Value | void

const VALUE_BYTES = 8
const POINTER_BYTES = 4
const MAX_ARGUMENTS = 4
const LONE_SURROGATE = /(\p{Surrogate})/u

export class Realm {
  /** Called every few thousand steps of a program. It stops the program by throwing. */
  onPoll: () => void = () => {}
  private readonly api: QuickJsApi
  private readonly context: number
  private readonly functions: HostFunction[] = []
  /** For arguments, which QuickJS copies before it runs anything. */
  private readonly scratch: number
  private readonly lengthKey: Value

  constructor(private readonly machine: Machine) {
    this.api = machine.api
    this.context = machine.context
    this.scratch = machine.allocate(MAX_ARGUMENTS * POINTER_BYTES)
    this.lengthKey = this.from('length')
    this.api.callbacks = {
      callFunction: (_, _context, _receiver, count, args, id) =>
        this.functions[id]?.(...Array.from({ length: count }, (_, i) => args + i * VALUE_BYTES)) ?? 0,
      shouldInterrupt: () => (this.onPoll(), 0),
      freeHostRef: () => {},
    }
    this.api._QTS_RuntimeEnableInterruptHandler(machine.runtime)
  }

  /** A string must hold no NUL, as JSON never does. */
  from(primitive: Primitive): Value {
    if (typeof primitive === 'number') return owned(this.api._QTS_NewFloat64(this.context, primitive))
    if (typeof primitive === 'boolean') {
      return this.keep(primitive ? this.api._QTS_GetTrue() : this.api._QTS_GetFalse())
    }
    return this.withText(primitive, (text) => this.api._QTS_NewString(this.context, text))
  }

  /** Takes a reference to a value that QuickJS passed as a 64-bit word. */
  fromWord(word: bigint): Value {
    this.machine.words.setBigInt64(this.scratch, word, true)
    return this.keep(this.scratch)
  }

  newObject(members: Record<string, Primitive | HostFunction>): Value {
    const object = owned(this.api._QTS_NewObject(this.context))
    for (const [name, member] of Object.entries(members)) {
      const key = this.from(name)
      const value = typeof member === 'function' ? this.newFunction(name, member) : this.from(member)
      this.api._QTS_SetProp(this.context, object, key, value)
      this.free(key, value)
    }
    return object
  }

  get(object: Value, name: string): Value {
    const key = this.from(name)
    const value = owned(this.api._QTS_GetProp(this.context, object, key))
    this.free(key)
    return value
  }

  toNumber(value: Value): number {
    return this.api._QTS_GetFloat64(this.context, value)
  }

  /** Every character of a string, NUL and lone surrogates included. */
  toText(value: Value): string {
    const lengthValue = owned(this.api._QTS_GetProp(this.context, value, this.lengthKey))
    const length = this.toNumber(lengthValue)
    this.free(lengthValue)
    const start = owned(this.api._QTS_GetString(this.context, value))
    const { heap } = this.machine
    let text = ''
    for (let at = start; ;) {
      const end = heap.bytes.indexOf(0, at)
      text += heap.read(at, end - at)
      if (!(text.length < length)) break
      text += '\0'
      at = end + 1
    }
    this.api._QTS_FreeCString(this.context, start)
    return text
  }

  /** The script's value, or a mark for `takeException`. */
  evaluate(code: string, file: string): Value {
    return this.withText(file, (name) =>
      this.withText(code, (text, length) => this.api._QTS_Eval(this.context, text, length, name, 0, 0)),
    )
  }

  /** The call's result, or a mark for `takeException`. Takes over `args`. */
  call(callee: Value, receiver: Value | undefined, args: Value[]): Value {
    args.forEach((arg, i) => this.machine.words.setUint32(this.scratch + i * POINTER_BYTES, arg, true))
    const self = receiver ?? this.api._QTS_GetUndefined()
    const result = owned(this.api._QTS_Call(this.context, callee, self, args.length, this.scratch))
    this.free(...args)
    return result
  }

  /** What was thrown instead of giving `result`, if anything. */
  takeException(result: Value): Value | undefined {
    return this.api._QTS_ResolveException(this.context, result) || undefined
  }

  /** Runs jobs until none is left. Hands over whatever one of them throws. */
  drainMicrotasks(onThrown: (thrown: Value) => void): void {
    const { runtime } = this.machine
    while (this.api._QTS_IsJobPending(runtime)) {
      const countOrThrown = owned(this.api._QTS_ExecutePendingJob(runtime, -1, this.scratch))
      if (this.isInteger(countOrThrown)) this.free(countOrThrown)
      else onThrown(countOrThrown)
    }
  }

  keep(borrowed: Value): Value {
    return owned(this.api._QTS_DupValuePointer(this.context, borrowed))
  }

  free(...values: Value[]): void {
    for (const value of values) this.api._QTS_FreeValuePointer(this.context, value)
  }

  /** A value's upper half is its tag, and JS_TAG_INT is 0. */
  private isInteger(value: Value): boolean {
    return this.machine.words.getInt32(value + POINTER_BYTES, true) === 0
  }

  private newFunction(name: string, body: HostFunction): Value {
    // Ids count from 1, since QuickJS takes 0 for no host reference.
    const id = Math.max(1, this.functions.length)
    this.functions[id] = body
    return this.withText(name, (text) => this.api._QTS_NewFunction(this.context, text, 0, 0, id))
  }

  private withText(text: string, use: (pointer: number, length: number) => Value): Value {
    const { heap } = this.machine
    const { pointer, length } = LONE_SURROGATE.test(text) ? heap.writeBytes(toWtf8(text)) : heap.write(text)
    const result = use(pointer, length)
    this.api._free(pointer)
    return owned(result)
  }
}

/** UTF-8 that also holds lone surrogates, which TextEncoder would replace. */
function toWtf8(text: string): Uint8Array {
  const parts = text.split(LONE_SURROGATE).flatMap((part, index) => {
    const unit = part.charCodeAt(0)
    return index % 2
      ? [0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)]
      : [...new TextEncoder().encode(part)]
  })
  return Uint8Array.from(parts)
}

function owned(pointer: number): Value {
  if (pointer === 0) throw new MemoryExhausted()
  return pointer
}

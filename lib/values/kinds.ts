// What kind of object something is. Tags, unlike `instanceof`, also hold for objects from another realm.

const { toString } = Object.prototype
const { apply } = Reflect

/** `Map`, `Date`, `Array Iterator`, … */
export function tagOf(value: unknown): string {
  return (apply(toString, value, []) as string).slice(8, -1)
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || tagOf(value) === 'Error' || tagOf(value) === 'DOMException'
}

/** `instanceof` for what a tool threw, which may be a proxy that throws in turn. */
export function isInstance<T>(value: unknown, type: new (...args: never[]) => T): value is T {
  try {
    return value instanceof type
  } catch {
    return false
  }
}

export function isPlainObject(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value)
  return prototype === null || (Object.getPrototypeOf(prototype) === null && tagOf(value) === 'Object')
}

export function isTypedArray(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && tagOf(value) !== 'DataView'
}

/** One of Node's or of the web's. */
export function isStream(value: object): value is AsyncIterable<unknown> {
  return tagOf(value) === 'ReadableStream' || (Symbol.asyncIterator in value && 'pipe' in value)
}

/** The bytes of an ArrayBuffer or a DataView. */
export function bytesOf(value: object): Uint8Array | undefined {
  const tag = tagOf(value)
  if (tag === 'ArrayBuffer' || tag === 'SharedArrayBuffer') return new Uint8Array(value as ArrayBuffer)
  if (tag !== 'DataView') return undefined
  const { buffer, byteOffset, byteLength } = value as DataView
  return new Uint8Array(buffer, byteOffset, byteLength)
}

export function isBoxed(tag: string): boolean {
  return tag === 'Number' || tag === 'String' || tag === 'Boolean' || tag === 'BigInt' || tag === 'Symbol'
}

export function classNameOf(value: object): string {
  const tag = tagOf(value)
  const name: unknown = (value as { constructor?: { name?: unknown } }).constructor?.name
  return tag === 'Object' && typeof name === 'string' && name !== '' ? name : tag
}

// Best-effort guards on V8 builtins that ignore termination, or end the process on a size that they cannot hold.
// A program can get round them; what it then meets is in docs/security.md.
import { Stop } from '../../core/frames.js'
import type { Kit } from './kit.js'

type Method = (this: unknown, ...args: unknown[]) => unknown
type Owner = Record<string, Method>

const { apply, construct } = Reflect
const { isArray } = Array

/** V8 dies on an array of more elements. */
const MAX_ELEMENTS = 2 ** 27 - 16
/** Walking this many holes takes a good part of a second. */
const MAX_HOLES = 2 ** 24
/** The default order of a longer array takes too long to wait for. */
const MAX_NATIVE_SORT = 50_000
/** Those that take a callback are left alone: a wrapper would keep V8 from inlining them. */
const HOLE_WALKERS = ['indexOf', 'lastIndexOf', 'includes', 'concat', 'join', 'reverse', 'copyWithin', 'fill']

function compareAsText(a: unknown, b: unknown): number {
  const left = `${a as string}`
  const right = `${b as string}`
  return left < right ? -1 : left > right ? 1 : 0
}

export function installGuards(kit: Kit): void {
  const { memoryBytes } = kit.options
  const strings = String.prototype as unknown as Owner
  const arrays = Array.prototype as unknown as Owner
  // No dense array of more elements fits into the heap.
  const maxLength = Math.max(MAX_HOLES, memoryBytes / 4)

  function refuse(reason: number, cause: string): never {
    kit.stop(reason, cause)
    throw new RangeError(cause)
  }

  // Their memory is outside the heap, or they block the thread.
  const globals = globalThis as Record<string, unknown>
  delete globals.WebAssembly
  delete globals.SharedArrayBuffer
  delete globals.Atomics

  // A resizable buffer gets its memory past the allocator that counts the others.
  globals.ArrayBuffer = ArrayBuffer.prototype.constructor = new Proxy(ArrayBuffer, {
    construct(original, args: [number, { maxByteLength?: number }?], made) {
      if ((args[1]?.maxByteLength ?? 0) > memoryBytes) refuse(Stop.MEMORY, 'in a resizable ArrayBuffer')
      return construct(original, args, made) as object
    },
  })

  // These make a rope for next to nothing, and the first builtin to read it allocates all of it in one step.
  for (const name of ['repeat', 'padStart', 'padEnd']) {
    const original = strings[name] as Method
    strings[name] = function (size, filler) {
      const text = apply(original, this, [size, filler]) as string
      return text.length > memoryBytes ? refuse(Stop.MEMORY, `in ${name}()`) : text
    }
  }

  const split = strings.split as Method
  strings.split = function (separator, limit) {
    const length = typeof this === 'string' ? this.length : 0
    const tooMany = separator === '' && limit === undefined ? length * 4 > memoryBytes : length > memoryBytes
    if (tooMany || length > MAX_ELEMENTS) refuse(Stop.MEMORY, 'in split()')
    return apply(split, this, [separator, limit])
  }

  function refuseSparse(name: string, length: number): never {
    return refuse(Stop.LIMIT, `${name}() on a sparse array of length ${length}. Use a Map for large keys.`)
  }

  for (const name of HOLE_WALKERS) {
    const original = arrays[name] as Method
    arrays[name] = function (...args) {
      const { length } = this as unknown[]
      if (length > maxLength) {
        if (name === 'fill') refuse(Stop.MEMORY, 'in fill()')
        refuseSparse(name, length)
      }
      if (name === 'concat') {
        for (let at = 0; at < args.length; at++) {
          const part = args[at]
          if (isArray(part) && part.length > maxLength) refuseSparse(name, part.length)
        }
      }
      return apply(original, this, args)
    }
  }

  for (const name of ['sort', 'toSorted']) {
    const original = arrays[name] as Method
    arrays[name] = function (compare) {
      const { length } = this as unknown[]
      if (length > maxLength) refuseSparse(name, length)
      return apply(original, this, [
        compare === undefined && length > MAX_NATIVE_SORT ? compareAsText : compare,
      ])
    }
  }
}

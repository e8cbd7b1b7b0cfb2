// In a sandbox: Node's own sources of time and randomness, put on the recorded clock and the run's seed.
// They are changed in place, so that `require` and `import()` give the same.
import type { GlobalsModule, Kit } from '../kit.js'

type Done = (error: null, value: unknown) => void
interface System {
  crypto: { getRandomValues(array: Uint8Array): Uint8Array; randomUUID(): string }
  performance: { now(): number; timeOrigin: number }
}
interface NodeGlobals extends System {
  require(name: string): Record<string, (...args: unknown[]) => unknown>
  process: object
}

const CHUNK_BYTES = 65_536
/** Of `randomInt`. */
const MAX_RANGE = 2 ** 48

const node = globalThis as unknown as NodeGlobals

function replaceRandom({ getRandomValues, randomUUID }: System['crypto']): void {
  const crypto = node.require('node:crypto')
  const { randomBytes: ownBytes, randomInt: ownInt, randomFillSync: ownFill } = crypto

  function fill(bytes: Uint8Array): Uint8Array {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      getRandomValues(bytes.subarray(at, at + CHUNK_BYTES))
    return bytes
  }

  function below(range: number): number {
    const draw = fill(new Uint8Array(6)).reduce((sum, byte) => sum * 256 + byte, 0)
    return draw < MAX_RANGE - (MAX_RANGE % range) ? draw % range : below(range)
  }

  /** For the functions that may be given a callback. */
  const answering =
    (make: (...args: never[]) => unknown) =>
    (...args: unknown[]): unknown => {
      const done = typeof args.at(-1) === 'function' ? (args.pop() as Done) : undefined
      const value = make(...(args as never[]))
      return done ? void Promise.resolve().then(() => done(null, value)) : value
    }

  // Node's own go first, to refuse bad arguments in its words.
  function randomFillSync(target: ArrayBuffer | Uint8Array, offset = 0, size?: number): unknown {
    ownFill!(target, offset, size)
    const view = ArrayBuffer.isView(target) ? target : new Uint8Array(target)
    const width = view.BYTES_PER_ELEMENT ?? 1
    const length = size === undefined ? view.byteLength - offset * width : size * width
    fill(new Uint8Array(view.buffer, view.byteOffset + offset * width, length))
    return target
  }
  Object.assign(crypto, {
    randomUUID,
    randomFillSync,
    randomFill: answering(randomFillSync),
    randomBytes: answering((size: number) => fill(ownBytes!(size) as Uint8Array)),
    randomInt: answering((...bounds: number[]) => {
      ownInt!(...bounds)
      const [least, limit] = (bounds[1] === undefined ? [0, bounds[0]] : bounds) as [number, number]
      return least + below(limit - least)
    }),
  })
  Object.assign(node.crypto, { getRandomValues, randomUUID })
}

function replaceClocks(performance: System['performance']): void {
  const nanoseconds = (): number => Math.round(performance.now() * 1e6)
  function hrtime([seconds, rest] = [0, 0]): number[] {
    const span = nanoseconds() - seconds * 1e9 - rest
    return [Math.floor(span / 1e9), span % 1e9]
  }
  hrtime.bigint = () => BigInt(nanoseconds())
  Object.assign(node.process, { hrtime, uptime: () => performance.now() / 1000 })
  Object.defineProperties(node.performance, Object.getOwnPropertyDescriptors(performance))
}

export default function nodeSources(kit: Kit): GlobalsModule {
  const mayUse = (names: RegExp): boolean => kit.facts.dynamic === true || names.test(kit.source)
  const system = kit.load('system').globals as unknown as System
  kit.port.follow?.(kit.load('clock'))
  kit.load('random')
  // Loading `node:crypto` takes some milliseconds. A package of the sandbox's may use it too.
  if (mayUse(/crypto|require|import/)) replaceRandom(system.crypto)
  if (mayUse(/performance|hrtime|uptime/)) replaceClocks(system.performance)
  node.require('node:module').syncBuiltinESMExports!()
  return {}
}

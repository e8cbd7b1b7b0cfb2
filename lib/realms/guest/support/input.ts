// What the readers of files share: their options, their input in any form that a tool gives it, and their room.
import { bytesOf, isTypedArray, tagOf } from '../../../values/kinds.js'
import type { Kit } from '../kit.js'

/** For an engine that states no limit. */
const FALLBACK_MEMORY_BYTES = 2 ** 29

type OptionKind = 'string' | 'boolean' | 'number' | 'function' | 'array'

const kindOf = (value: unknown): string =>
  Array.isArray(value)
    ? 'array'
    : value === null
      ? 'null'
      : tagOf(value) === 'Promise'
        ? 'a Promise'
        : typeof value

export function checkOptions(name: string, options: unknown, known: Record<string, OptionKind>): void {
  if (kindOf(options) !== 'object') throw new TypeError(`${name}: the options must be an object`)
  for (const [key, value] of Object.entries(options as object)) {
    if (!Object.hasOwn(known, key))
      throw new TypeError(`${name}: there is no option "${key}". It takes ${Object.keys(known).join(', ')}`)
    if (value !== undefined && kindOf(value) !== known[key])
      throw new TypeError(
        `${name}: the option "${key}" must be of type ${known[key]}, and got ${kindOf(value)}`,
      )
  }
}

/** The globals that `module` supplies, or a sandbox's own. */
export function platform(kit: Kit, module: string): typeof globalThis {
  return kit.options.engine === 'node'
    ? globalThis
    : (kit.load(module).globals as unknown as typeof globalThis)
}

/** Without a copy, if the value holds bytes. A tool's Buffer arrives as an array, and an API's file as `{ base64 }`. */
export function bytesIn(kit: Kit, value: unknown): Uint8Array | undefined {
  if (typeof value !== 'object' || value === null) return undefined
  if (isTypedArray(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
  if (Array.isArray(value))
    return value.every((item) => typeof item === 'number' && (item & 0xff) === item)
      ? new Uint8Array(value)
      : undefined
  const { base64 } = value as { base64?: unknown }
  return typeof base64 === 'string'
    ? bytesIn(kit, platform(kit, 'buffer').Buffer.from(base64, 'base64'))
    : bytesOf(value)
}

export function wrongInput(name: string, wanted: string, value: unknown): TypeError {
  const kind = kindOf(value)
  const hints: Record<string, string> = {
    'a Promise': '. Add the missing `await`',
    object: '. If that is a reply in JSON text, it arrived parsed',
  }
  return new TypeError(`${name} takes ${wanted}, and got ${kind}${hints[kind] ?? ''}`)
}

/** Text without its byte order mark. `declared` finds the encoding that a file's own first bytes name. */
export function textIn(
  kit: Kit,
  name: string,
  value: unknown,
  encoding: string | undefined,
  declared?: (bytes: Uint8Array) => string | undefined,
): string {
  if (typeof value === 'string') return value.replace(/^\ufeff+/, '')
  const bytes = bytesIn(kit, value)
  if (bytes === undefined) throw wrongInput(name, "a file's bytes or its text as a string", value)
  const { decodeText, whyNotText } = kit.load('decoder')
  const type = `text/plain; charset=${encoding ?? declared?.(bytes) ?? 'utf-8'}`
  const text = decodeText(bytes, type)
  if (text !== undefined) return text
  const packed = {
    '1f8b': 'It is gzip: open it with DecompressionStream',
    '504b': 'It is a zip or an Excel file: open it with unzip',
  }
  const advice =
    packed[(bytes[0]! * 256 + bytes[1]!).toString(16) as keyof typeof packed] ??
    "Name its encoding, as in { encoding: 'windows-1252' }"
  throw new TypeError(`${name}: the file ${whyNotText(bytes, type)}. ${advice}`)
}

/** Half of the run's memory, since a program has to make something of what it has unpacked. */
export function checkExpansion(kit: Kit, name: string, size: number, advice = ''): void {
  const room = (kit.options.memoryBytes || FALLBACK_MEMORY_BYTES) / 2
  if (size > room)
    throw new RangeError(
      `${name} expands to more than ${Math.floor(room / 2 ** 20)} MB, which is too large for this run's memory${advice}`,
    )
}

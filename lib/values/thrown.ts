// What a tool threw, as plain data of a bounded size.
import { errorFields, read } from './error-fields.js'
import { isBoxed, isError, isPlainObject, isTypedArray, tagOf } from './kinds.js'

export const MAX_ERROR_BYTES = 256 * 1024
/** How much of each value is kept. The first that makes the whole fit is used, so small fields outlast large ones. */
export const CUTS = [
  { text: 200_000, items: 10_000, depth: 32 },
  { text: 50_000, items: 1_000, depth: 16 },
  { text: 8_000, items: 100, depth: 8 },
  { text: 1_000, items: 20, depth: 4 },
  { text: 1_000, items: 4, depth: 0 },
]
type Cut = (typeof CUTS)[number]

/** Throws as soon as the copy is sure not to fit, which bounds the work. */
export function cutCopy(thrown: unknown, cut: Cut, toJson: (data: unknown) => string): object {
  let room = MAX_ERROR_BYTES
  function spend(amount: number): void {
    if ((room -= amount) < 0) throw new RangeError('too large')
  }

  function copyText(text: string): string {
    spend(Math.min(text.length, cut.text))
    return text.length > cut.text ? `${text.slice(0, cut.text)}... (${text.length} characters)` : text
  }

  function copyFields(object: object, path: unknown[], max = cut.items): object {
    const keys = Object.keys(object)
    spend(keys.length / 4)
    const entries = keys.slice(0, max).map((key) => [copyText(key), copy(read(object, key), path)])
    if (keys.length > max) entries.push(['...', `${keys.length} fields`])
    return Object.fromEntries(entries) as object
  }

  function copyError(error: object, path: unknown[]): object {
    const large: Record<string, unknown> = { __proto__: null }
    function onLeftOut(key: string, checked: number, isLarge: boolean): void {
      spend(checked)
      if (isLarge) large[key] = read(error, key)
    }
    return copyFields(Object.assign(errorFields(error, onLeftOut, cut.items), large), path, Infinity)
  }

  function copyItems(items: Iterable<unknown>, path: unknown[]): unknown[] {
    const kept: unknown[] = []
    for (const item of items) {
      if (kept.length === cut.items) return [...kept, '... (more items)']
      kept.push(copy(item, path))
    }
    return kept
  }

  function copy(value: unknown, above: unknown[]): unknown {
    spend(1)
    if (typeof value === 'string') return copyText(value)
    if (typeof value !== 'object' || value === null) return value
    if (above.length > cut.depth || above.includes(value)) return undefined
    const path = [...above, value]
    const tag = tagOf(value)
    if (isError(value)) return copyError(value, path)
    if (tag === 'Map') {
      const entries = copyItems(value as Iterable<unknown>, path)
      return new Map(entries.filter(Array.isArray) as [unknown, unknown][])
    }
    if (isList(value)) return copyItems(value, path)
    if (tag === 'URL' || tag === 'RegExp') return copyText(String(value))
    return tag === 'Date' ? value : isPlainObject(value) ? copyFields(value, path) : undefined
  }

  if (typeof thrown !== 'object' || thrown === null || isBoxed(tagOf(thrown)))
    return { name: 'Error', message: copyText(String(thrown)) }
  if (isList(thrown)) return { name: 'Error', message: copyText(toJson(copyItems(thrown, [thrown]))) }
  const fields = copyError(thrown, [thrown]) as Error
  if (fields.message !== '' || isError(thrown)) return fields
  const name = typeof read(thrown, 'name') === 'string' ? fields.name : undefined
  return { ...fields, message: copyText(toJson({ ...fields, name, message: undefined })) }
}

function isList(value: object): value is Iterable<unknown> {
  return Array.isArray(value) || isTypedArray(value) || tagOf(value) === 'Set'
}

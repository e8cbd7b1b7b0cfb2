// What the stores agree on about names and bytes.
import { describeValue } from '../base/options.js'
import type { Place } from './sorted-list.js'
import type { StoreScope } from './store.js'

/** One string for a list of texts. It is well-formed Unicode without NUL, whatever they hold. */
export function joinNames(...names: string[]): string {
  return JSON.stringify(names)
}

/** One string for a scope, or for something in it. */
export const scopeName = (scope: StoreScope, ...id: string[]) =>
  joinNames(scope.tool, scope.conversation, ...id)

export const cursorOf = ({ time, ordinal }: Place) => `${time}-${ordinal}`

export function readCursor(cursor: string): Place {
  const [, time, ordinal] = /^(\d{1,15})-(\d{1,15})$/.exec(cursor) ?? []
  if (time === undefined) throw new TypeError(`${describeValue(cursor)} is not the cursor of a listed run`)
  return { time: Number(time), ordinal: Number(ordinal) }
}

/** What a saved value counts for against `maxBytes`. */
export function valueWeight(key: string, bytes: Uint8Array): number {
  return new TextEncoder().encode(key).length + bytes.length
}

/** By UTF-16 code units, so that the order depends on no locale. */
export function sortByKey<T extends { key: string }>(values: T[]): T[] {
  return values.sort((a, b) => (a.key < b.key ? -1 : 1))
}

export function concatBytes(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0))
  let offset = 0
  for (const chunk of chunks) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  return bytes
}

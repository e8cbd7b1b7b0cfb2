// Most arguments and results are small, plain data. In a fresh isolate, where every function runs for the first time,
// this one short function sees that much sooner than the walk in ../values/.
import { getterOf } from '../../values/walk.js'

const ROOM = 16_384
const FIELD_LENGTH = 128

const { getPrototypeOf, prototype: objectPrototype } = Object
const { isArray, prototype: arrayPrototype } = Array

/** What is left of `room`. Negative when it has run out, as it does in a cycle, or the value is not plain. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length
  if (typeof value === 'number') return value - value === 0 ? room : -1
  if (typeof value === 'boolean' || value === null) return room
  if (typeof value !== 'object') return -1
  const isList = isArray(value)
  if (getPrototypeOf(value) !== (isList ? arrayPrototype : objectPrototype) || 'toJSON' in value) return -1
  if (isList && value.length * FIELD_LENGTH > room) return -1
  let count = 0
  for (const key in value) {
    room -= FIELD_LENGTH + key.length
    if (room < 0 || (isList && key !== `${count++}`) || getterOf(value, key) !== undefined) return -1
    room = roomAfter((value as Record<string, unknown>)[key], room)
  }
  return isList && count !== value.length ? -1 : room
}

/** Whether JSON.stringify writes it faithfully. False says nothing. */
export function isPlainAtAGlance(value: unknown): boolean {
  return roomAfter(value, ROOM) >= 0
}

// How each kind of value that is not plain data crosses as JSON.
import { errorFields } from './error-fields.js'
import {
  bytesOf,
  classNameOf,
  isBoxed,
  isError,
  isPlainObject,
  isStream,
  isTypedArray,
  tagOf,
} from './kinds.js'
import {
  type Key,
  MAX_DEPTH,
  type Place,
  type Rules,
  visit,
  visitFields,
  visitItems,
  type Walk,
} from './walk.js'

/** The value is too deep or too large to be written at all. */
export class ValueLimitError extends RangeError {
  constructor(
    readonly limit: 'depth' | 'size',
    message: string,
  ) {
    super(message)
  }
}

/** The key of a value that stands in for its parent: what `toJSON` returned, or what a promise gave. */
export const SAME_PLACE = -1
const MAX_PATH_LENGTH = 200
/** An iterator may never end, and its items have to be held until it does. */
const MAX_ITERATOR_ITEMS = 4_000_000

type Position = Pick<Place, 'key' | 'parent'>

function pathOf(position: Position): string {
  let path = ''
  for (let at = position; at.parent !== undefined; at = at.parent) {
    const { key } = at
    if (key === SAME_PLACE) continue
    const isName = typeof key === 'string' && /^[A-Za-z_$][\w$]*$/.test(key)
    path = (isName ? `.${key}` : `[${JSON.stringify(key)}]`) + path
  }
  if (path[0] === '.') path = path.slice(1)
  const half = MAX_PATH_LENGTH / 2
  return path.length > MAX_PATH_LENGTH ? `${path.slice(0, half)}...${path.slice(-half)}` : path
}

export const subjectOf = (walk: Walk): string => walk.hooks.subject ?? 'the value'

function warn(walk: Walk, position: Position, what: string, fate: string): void {
  if (walk.warned.includes(`<${what}>`)) return
  walk.warned += `<${what}>`
  const path = pathOf(position)
  walk.hooks.warn?.(`${what} ${path && `at ${path} `}in ${subjectOf(walk)} ${fate}.`)
}

/** For a number or a date that is the outcome of a failed computation. */
function lose(walk: Walk, position: Position, what: string, fate: string): null {
  if (!walk.warned.includes(`<${what}>`)) {
    const path = pathOf(position)
    walk.hooks.lose?.(`${what.replace('An invalid', 'an Invalid')}${path && ` at ${path}`}`)
  }
  warn(walk, position, what, fate)
  return null
}

function notSerializable(walk: Walk, reason: string): TypeError {
  const subject = subjectOf(walk)
  const verb = subject.startsWith('the arguments') ? 'are' : 'is'
  return new TypeError(
    `${subject[0]?.toUpperCase()}${subject.slice(1)} ${verb} not JSON-serializable: ${reason}`,
  )
}

function reject(walk: Walk, position: Position, what: string, advice: string): never {
  throw notSerializable(walk, `${pathOf(position) || 'it'} is ${what}. ${advice}`)
}

export function rejectPromise(walk: Walk, place: Place): never {
  reject(
    walk,
    place,
    'a Promise',
    'Add the missing `await`, or `await Promise.all(...)` for an array of them.',
  )
}

function refuse(walk: Walk, why: 'cycle' | 'depth' | 'size', place: Place): never {
  if (why === 'depth')
    throw new ValueLimitError(why, `More than ${MAX_DEPTH} levels of nesting in ${subjectOf(walk)}`)
  if (why === 'size') throw new ValueLimitError(why, `Too much data in ${subjectOf(walk)} to write as JSON`)
  let target = place.parent
  while (target !== undefined && target.value !== place.value) target = target.parent
  const targetPath = (target && pathOf(target)) || 'the top-level object'
  throw notSerializable(walk, `circular reference at ${pathOf(place)}, which refers back to ${targetPath}`)
}

function warnOfNamedField(walk: Walk, key: string, array: Place): void {
  const isMatch = (key === 'groups' || key === 'indices') && 'input' in array.value
  if (isMatch && (array.value as RegExpExecArray).groups === undefined) return
  if (toJsonOf(array.value) !== undefined) return
  warn(
    walk,
    { key, parent: array },
    "An array's named field",
    'was left out. Keep named values in an object or a Map',
  )
}

function convertPrimitive(walk: Walk, value: unknown, position: Position): unknown {
  if (typeof value === 'bigint') return visit(walk, `${value}`, position.key, position.parent)
  if (typeof value === 'number')
    return lose(walk, position, `${value}`, 'became null, as JSON has no such number')
  const advice = typeof value === 'function' ? 'Call it, and use what it returns.' : 'Use a string instead.'
  if (pathOf(position) === '') reject(walk, position, `a ${typeof value}`, advice)
  warn(walk, position, `A ${typeof value}`, 'was left out, as JSON cannot hold one')
  return undefined
}

/** Each item is counted as it comes, since the next may never be the last. */
function convertIterable(walk: Walk, iterable: Iterable<unknown>, place: Place): unknown[] {
  const items: unknown[] = walk.polluted ? Object.setPrototypeOf([], null) : []
  for (const item of iterable) {
    const index = items.length
    items[index] = visit(walk, item, index, place)
    if (--walk.room < 0 || index > MAX_ITERATOR_ITEMS) walk.rules().refuse(walk, 'size', place)
  }
  return items
}

/** A plain array, which has no `toJSON`. Each item takes at least a character and a comma. */
function convertArrayLike(walk: Walk, array: ArrayLike<unknown>, place: Place): unknown {
  const { length } = array
  if (2 * length > walk.room) walk.rules().refuse(walk, 'size', place)
  const items = new Array<unknown>(length)
  for (let index = 0; index < length; index++) items[index] = array[index]
  return visitItems(walk, items, place)
}

/** Undefined when an object would lose a key: one that is no string or number, or both `1` and `'1'`. */
export function mapAsObject(map: Map<unknown, unknown>): object | undefined {
  const fields = Object.create(null) as Record<Key, unknown>
  for (const { 0: key, 1: value } of map) {
    if ((typeof key !== 'string' && typeof key !== 'number') || key in fields) return undefined
    fields[key] = value
  }
  return fields
}

function convertMap(walk: Walk, map: Map<unknown, unknown>, place: Place): unknown {
  const fields = mapAsObject(map)
  return fields === undefined ? convertIterable(walk, map, place) : visitFields(walk, fields, place)
}

function convertError(walk: Walk, error: Error, place: Place): unknown {
  const fields = errorFields(error, (key) =>
    warn(walk, { key, parent: place }, "An error's field", 'was left out, as it is not plain data'),
  )
  for (let above = place.parent; above !== undefined; above = above.parent)
    if (above.value === fields.cause) delete fields.cause
  return visitFields(walk, fields, place)
}

function convertOwnFields(walk: Walk, object: object, place: Place): unknown {
  // A `toJSON` that has been called, or passed over, must not be called by JSON.stringify.
  const fields: Record<string, unknown> = { __proto__: null, ...object }
  if (typeof fields.toJSON === 'function') delete fields.toJSON
  return visitFields(walk, fields, place)
}

function convertInstance(walk: Walk, object: object, place: Place): unknown {
  const { next, [Symbol.iterator]: iterate } = object as Partial<IterableIterator<unknown>>
  const isEmpty = Object.keys(object).length === 0
  if (typeof iterate === 'function' && (isEmpty || typeof next === 'function'))
    return convertIterable(walk, object as Iterable<unknown>, place)
  if (isStream(object))
    reject(walk, place, `a stream (${classNameOf(object)})`, 'Read it first, or make it the whole reply.')
  if (isEmpty && Symbol.asyncIterator in object)
    reject(walk, place, 'an async iterator', 'Collect its items with `for await` first.')
  if (isEmpty && !isPlainObject(object))
    warn(walk, place, `An instance of ${classNameOf(object)}`, 'became {}, as it has no public fields')
  return convertOwnFields(walk, object, place)
}

/** One that was put on all objects or all arrays is no statement about this value. */
export function toJsonOf(object: object): ((key: string) => unknown) | undefined {
  type Writable = { toJSON?: (key: string) => unknown }
  const { toJSON } = object as Writable
  const isShared =
    toJSON === (Array.prototype as Writable).toJSON || toJSON === (Object.prototype as Writable).toJSON
  return typeof toJSON === 'function' && !isShared ? toJSON : undefined
}

function convertObject(walk: Walk, object: object, place: Place): unknown {
  // These come before `toJSON`, which would wrap a Buffer's bytes and can leak an error's stack.
  if (isTypedArray(object)) return convertArrayLike(walk, object, place)
  if (isError(object)) return convertError(walk, object, place)

  const tag = tagOf(object)
  if (tag === 'Date' && Number.isNaN(+object)) return lose(walk, place, 'An invalid Date', 'became null')
  // As in JSON.stringify, what one `toJSON` returned is not asked again. A Date would be lost without it.
  const isAnswer = place.key === SAME_PLACE && tag !== 'Date' && tagOf(place.parent?.value) !== 'Promise'
  const toJson = isAnswer ? undefined : toJsonOf(object)
  if (toJson !== undefined) {
    const answer: unknown = Reflect.apply(toJson, object, [`${place.key}`])
    if (answer !== object) return visit(walk, answer, SAME_PLACE, place)
  }

  if (Array.isArray(object)) return convertArrayLike(walk, object, place)
  if (tag === 'Map') return convertMap(walk, object as Map<unknown, unknown>, place)
  if (tag === 'Set') return convertIterable(walk, object as Set<unknown>, place)
  if (tag === 'RegExp' || tag === 'URLSearchParams') return visit(walk, String(object), SAME_PLACE, place)
  if (isBoxed(tag)) return visit(walk, object.valueOf(), SAME_PLACE, place)
  if (tag === 'Promise') {
    if (walk.defer !== undefined) return walk.defer(object as Promise<unknown>, place, walk)
    rejectPromise(walk, place)
  }
  const bytes = bytesOf(object)
  return bytes === undefined ? convertInstance(walk, object, place) : convertArrayLike(walk, bytes, place)
}

export const rules: Rules = {
  convert: (walk, value, key, parent) =>
    typeof value === 'object' && value !== null
      ? convertObject(walk, value, { value, key, parent })
      : convertPrimitive(walk, value, { key, parent }),
  warnOfNamedField,
  refuse,
}
